"""PMML's AssociationModel, read and written. What the standard has no place for goes in Extensions."""

import json
from array import array
from collections.abc import Iterator
from contextlib import suppress
from math import nan
from typing import IO, Any
from xml.etree.ElementTree import Element
from xml.sax.saxutils import quoteattr

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, iterparse

from rulee_garvis.engine.errors import InputError
from rulee_garvis.engine.measures import values
from rulee_garvis.engine.nodes import Node, item_key
from rulee_garvis.engine.progress import Progress
from rulee_garvis.engine.ragged import Ragged
from rulee_garvis.formats.rules.export import Export, as_lines, concatenated, map_text, text_lists
from rulee_garvis.formats.rules.listing import Listing
from rulee_garvis.formats.rules.notation import has_control_characters, implied_node, quoted

_EXTENDER = "rulee-garvis"
_RULE_FIGURES = ("support", "confidence", "lift")
_OPENING = """\
<?xml version="1.0" encoding="UTF-8"?>
<PMML xmlns="http://www.dmg.org/PMML-4_4" version="4.4">
<Header><Application name="RulEE-GARVis"/></Header>
<DataDictionary numberOfFields="2">
<DataField name="transaction" optype="categorical" dataType="string"/>
<DataField name="item" optype="categorical" dataType="string"/>
</DataDictionary>
<AssociationModel functionName="associationRules" {}>
<MiningSchema>
<MiningField name="transaction" usageType="group"/>
<MiningField name="item" usageType="active"/>
</MiningSchema>
"""


def write_pmml(export: Export, file: IO[bytes]) -> None:
    from rulee_garvis.engine.counting import distinct_rows  # loads Numba, which the other formats can spare

    rules = export.rules
    sides = Ragged.concatenate([rules.lhs, rules.rhs])
    itemset_of_side, firsts = distinct_rows(sides)
    shares = np.concatenate([values(rules, "coverage"), values(rules, "rhs_support")])[firsts]
    model = {
        "numberOfTransactions": rules.n_baskets,
        "numberOfItems": rules.thresholds.n_nodes,
        "numberOfItemsets": len(firsts),
        "numberOfRules": len(rules),
        "minimumSupport": rules.thresholds.min_count / max(rules.n_baskets, 1),
        "minimumConfidence": rules.thresholds.min_confidence,
    }
    file.write(_OPENING.format(" ".join(f'{name}="{value}"' for name, value in model.items())).encode())
    file.write("".join(_item(node, rules.nodes[node]) for node in export.used).encode())

    itemsets = sides.take(firsts)
    references = pa.array([f'<ItemRef itemRef="{node}"/>' for node in range(len(rules.nodes))], pa.string())
    for rows in export.spans(len(itemsets)):
        held = text_lists(itemsets, rows, references)
        numbers = {"id": np.arange(rows.start, rows.stop), "support": shares[rows]}
        numbers["numberOfItems"] = pc.list_value_length(held)
        file.write(_elements("Itemset", numbers, [pc.binary_join(held, "")]))

    antecedents, consequents = itemset_of_side.reshape(2, len(rules))
    for rows in export.spans(len(rules)):
        numbers = {"antecedent": antecedents[rows], "consequent": consequents[rows]}
        numbers |= {name: values(rules, name)[rows] for name in (*_RULE_FIGURES, "leverage")}
        numbers["confidence"] = np.nan_to_num(numbers["confidence"])  # the standard requires one
        extensions = [
            _extensions(name, export.columns[name][rows])
            for name in export.columns.column_names
            if name not in (*_RULE_FIGURES, "leverage", "n_baskets")
        ]
        file.write(_elements("AssociationRule", numbers, extensions))
    file.write(b"</AssociationModel>\n</PMML>\n")


def _attribute(text: str) -> str:
    """Text as an attribute's value. XML cannot hold most control characters, so they are spelled out."""
    unwritable = has_control_characters(text.translate({9: None, 10: None, 13: None}))
    return quoteattr(quoted(text) if unwritable else text)


def _item(number: int, node: Node) -> str:
    start = f'<Item id="{number}" value={_attribute(node.name)}'
    if (
        node.key == item_key(node.name)
        and node.name == implied_node(node.name).name
        and node.name.isprintable()
    ):
        return f"{start}/>\n"
    key_and_name = quoteattr(json.dumps(node))
    return f'{start}><Extension extender="{_EXTENDER}" name="node" value={key_and_name}/></Item>\n'


def _extensions(name: str, column: pa.ChunkedArray) -> pa.Array:
    if column.type == pa.string():
        value = map_text(column, _attribute)
    else:
        value = concatenated('"', pc.replace_substring(column.cast(pa.string()), "inf", "INF"), '"')
    return concatenated(f"<Extension name={_attribute(name)} value=", value, "/>").fill_null("")


def _elements(tag: str, numbers: dict[str, Any], children: list[pa.Array]) -> bytes:
    attributes = (
        concatenated(f' {name}="', pa.array(column, from_pandas=True).cast(pa.string()), '"').fill_null("")
        for name, column in numbers.items()
    )
    return as_lines(concatenated(f"<{tag}", *attributes, ">", *children, f"</{tag}>"))


def read_pmml(file: IO[bytes], progress: Progress) -> Listing:
    """The rules of the one AssociationModel in ``file``, of any version since 2."""
    model = _Model()
    try:
        for rank, (tag, element) in enumerate(_parts(file)):
            if rank % 10_000 == 0:
                progress.report("Reading rules")
            model.add(tag, element)
    except DefusedXmlException:
        raise InputError("The XML declares entities, which are not read. Remove its DOCTYPE.") from None
    except KeyError as error:
        raise InputError(f"The PMML needs {error}, but does not define it. Export it again.") from None
    except InputError:
        raise
    except (ParseError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"The PMML is damaged or cut short ({error}). Export it again.") from None
    return model.listing()


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _parts(file: IO[bytes]) -> Iterator[tuple[str, Element]]:
    """The model and then each of its children, which is dropped once it has been seen."""
    opened: list[Element] = []
    model = None
    for event, element in iterparse(file, ("start", "end")):
        if event == "end":
            opened.pop()
            if opened and opened[-1] is model:
                yield _tag(element), element
                del opened[-1][:]
            continue
        opened.append(element)
        if element.tag.endswith("AssociationModel"):
            if model is not None:
                raise InputError("The PMML holds several association models. Save each in a file of its own.")
            model = element
            yield "AssociationModel", element
    if model is None:
        raise InputError("The XML has no AssociationModel, so it holds no rules. Export them as PMML.")


class _Model:
    def __init__(self) -> None:
        self.sizes = {"numberOfTransactions": 0, "numberOfItems": 0}
        self.names: list[str] = []
        self.keys: list[str | None] = []
        self.place_of_item: dict[str, int] = {}
        self.place_of_itemset: dict[str, int] = {}
        self.owners, self.members, self.sides = array("q"), array("q"), array("q")
        self.shares, self.figures = array("d"), array("d")

    def add(self, tag: str, element: Element) -> None:
        given = element.attrib
        if tag == "AssociationRule":
            self.sides.extend(self.place_of_itemset[given[side]] for side in ("antecedent", "consequent"))
            self.figures.extend(float(given.get(name, nan)) for name in _RULE_FIGURES)
        elif tag == "Itemset":
            place = self.place_of_itemset[given["id"]] = len(self.shares)
            self.shares.append(float(given.get("support", nan)))
            for child in element:
                if _tag(child) == "ItemRef":
                    self.owners.append(place)
                    self.members.append(self.place_of_item[child.attrib["itemRef"]])
        elif tag == "Item":
            key, name = None, _item_name(given)
            for child in element:
                if child.get("extender") == _EXTENDER:
                    key, name = map(str, json.loads(child.attrib["value"]))
            self.place_of_item[given["id"]] = len(self.names)
            self.names.append(name)
            self.keys.append(key)
        elif tag == "AssociationModel":
            for size in self.sizes:
                with suppress(ValueError, OverflowError):  # writers that do not know put 0, or a word
                    self.sizes[size] = int(float(given.get(size, "")))  # R writes 1e+05

    def listing(self) -> Listing:
        itemsets = Ragged.from_pairs(np.array(self.owners), np.array(self.members), len(self.shares))
        lhs, rhs = np.array(self.sides).reshape(-1, 2).T
        shares = np.array(self.shares)
        figures = dict(zip(_RULE_FIGURES, np.array(self.figures).reshape(-1, 3).T, strict=True))
        figures |= {"coverage": shares[lhs], "rhs_support": shares[rhs]}
        figures["n_baskets"] = np.full(len(lhs), float(self.sizes["numberOfTransactions"]))
        sides = itemsets.take(lhs), itemsets.take(rhs)
        return Listing(self.names, self.keys, *sides, figures, n_items=self.sizes["numberOfItems"])


def _item_name(given: dict[str, str]) -> str:
    """Since 4.3 an item may be a field and a category, whose value alone would not tell it from others."""
    field, category = given.get("field"), given.get("category")
    if field and category and field != "item" and given.get("value", category) == category:
        return f"{field}={category}"
    return given["value"].strip()
