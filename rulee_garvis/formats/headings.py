"""What a column's heading says about its contents."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

_WORDS = {
    "basket": "basket order invoice transaction trans txn tx trx tid receipt ticket bill cart session visit "
    "sale purchase bon beleg bestellung rechnung auftrag commande facture panier pedido factura cesta compra "
    "transacao venda ordine scontrino",
    "customer": "customer member user client shopper household patient person respondent kunde cliente",
    "item": "item product article sku stock description desc goods upc ean gtin barcode plu asin material "
    "artikel produkt produit producto produto articulo prodotto articolo bezeichnung descricao",
    "quantity": "quantity qty qnty units count pieces pcs menge anzahl quantite cantidad quantidade qtd "
    "quantita aantal",
    "price": "price preis einzelpreis prix precio preco prezzo prijs",
    "amount": "amount total subtotal revenue sales value spend betrag umsatz montant importe valor",
    "category": "category subcategory cat department dept aisle group subgroup family class subclass section "
    "division level commodity kategorie warengruppe categorie rayon categoria departamento",
    "place": "store shop branch till register outlet filiale magasin tienda loja",
    "date": "date day time datetime timestamp datum fecha data",
    "parent": "parent ancestor broader",
    "child": "child node narrower",
}
_ROLE_OF = {word: role for role, words in _WORDS.items() for word in words.split()}
_CODE_WORDS = {"id", "no", "nr", "num", "number", "nummer", "numero", "code", "key", "ref", "index", "uuid"}
_ITEM_CODE_WORDS = {"sku", "upc", "ean", "gtin", "barcode", "plu", "asin"}
_NAME_WORDS = {"name", "description", "desc", "title", "label", "detail", "bezeichnung", "nom", "nombre"}
# Words that narrow a heading without changing what it is about.
_FILLERS = {"unit", "line", "net", "gross", "sub", "main", "of", "de", "do", "sold", "ordered", "list", "pos"}
_VOCABULARY = sorted({*_ROLE_OF, *_CODE_WORDS, *_NAME_WORDS, *_FILLERS}, key=lambda word: (-len(word), word))
_KNOWN_WORD = re.compile("|".join(_VOCABULARY))
_RUN_TOGETHER = re.compile(f"({_KNOWN_WORD.pattern})" + f"({_KNOWN_WORD.pattern})?" * 2 + "s?")


@lru_cache(maxsize=4096)
def words(heading: str) -> tuple[str, ...]:
    """``InvoiceNo``, ``invoice_no`` and ``INVOICENO`` all give ("invoice", "no")."""
    plain = unicodedata.normalize("NFKD", re.sub(r"\(.*?\)", "", heading))
    plain = "".join(letter for letter in plain if not unicodedata.combining(letter))
    found: list[str] = []
    for word in re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).lower()):
        parts = _RUN_TOGETHER.fullmatch(re.sub("ies$", "y", word))
        found += filter(None, parts.groups()) if parts else [word]
    return tuple(found)


def role(heading: str) -> str | None:
    """What a heading is about: its last telling word, so that ``order_date`` is a date and not an order."""
    telling = [word for word in words(heading) if word not in _CODE_WORDS and word not in _FILLERS]
    about = [word for word in telling if word not in _NAME_WORDS] or telling
    if not about or any(word not in _ROLE_OF for word in about):
        return None
    roles = [_ROLE_OF[word] for word in about]
    if "price" in roles and "amount" in roles:  # total_price
        return "amount"
    for strongest in ("parent", "child", "quantity"):
        if strongest in roles:
            return strongest
    of_a_line = "line" in words(heading) or (roles[0], about[-1]) == ("basket", "item")
    if of_a_line and names_a_code(heading) and roles[0] == "basket":  # order_line_id, order_item_id
        return None
    return "basket" if about == ["sales"] and names_a_code(heading) else roles[-1]


def with_role(headings: Iterable[str], wanted: str) -> list[str]:
    return [heading for heading in headings if role(heading) == wanted]


def names_a_code(heading: str) -> bool:
    found = words(heading)
    return bool(found) and (found[-1] in _CODE_WORDS | _ITEM_CODE_WORDS or found[0] in ("id", "unnamed"))


def names_a_name(heading: str) -> bool:
    return not _NAME_WORDS.isdisjoint(words(heading))


def is_known(heading: str) -> bool:
    """Whether a cell is far likelier to be a heading than a value."""
    return role(heading) is not None or words(heading) in (("id",), ("name",), ("code",))
