"""The grid under every table of rules. The browser holds one block of rows at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from dash import Input, Output, State
from dash.development.base_component import Component
from dash_ag_grid import AgGrid
from pydantic import BaseModel, Field

from rulee_garvis.dashboard.wiring import INSPECTED, Wiring
from rulee_garvis.engine.rules import Rule
from rulee_garvis.study.judgements import to_handle

_BLOCK = 50

Column = dict[str, Any]


class _Sort(BaseModel):
    column: str = Field(alias="colId")
    sort: Literal["asc", "desc"]


class BlockRequest(BaseModel):
    start: Annotated[int, Field(alias="startRow", ge=0)]
    sorts: list[_Sort] = Field(alias="sortModel", default=[])

    @property
    def rows(self) -> slice:
        return slice(self.start, self.start + _BLOCK)

    @property
    def order(self) -> tuple[str, bool] | None:
        """The column that the user sorted by, and whether it descends."""
        return (self.sorts[0].column, self.sorts[0].sort == "desc") if self.sorts else None


@dataclass(frozen=True)
class RuleGrid:
    """Each row starts with a rule's two sides, and a click on it opens the inspector."""

    id: str
    also_sets: str = ""  # a store that takes a clicked rule's handle, besides the inspector's

    def layout(self, columns: Sequence[Column], height: int, *, ticking: bool = False) -> Component:
        selection = {
            "rowSelection": {"mode": "multiRow", "headerCheckbox": False},
            "selectionColumnDef": {"width": 36, "headerName": "Tick", "headerComponent": "HiddenHeading"},
        }
        grid: Component = AgGrid(
            id=self.id,
            rowModelType="infinite",
            getRowId="params.data.handle",
            columnDefs=list(columns),
            defaultColDef={"sortable": False, "suppressMovable": True, "resizable": True},
            dashGridOptions={
                **(selection if ticking else {}),
                "cacheBlockSize": _BLOCK,
                "maxBlocksInCache": 20,
                "maxConcurrentDatasourceRequests": 1,  # more leaves blocks blank
                "rowBuffer": 2,
                "rowHeight": 48,
                "headerHeight": 36,
                "localeText": {"noRowsToShow": "No rules"},
                "animateRows": False,
                "tooltipShowDelay": 400,
                # Arrows move within the table, so that Tab can leave it however long it is.
                **{name: {"function": "false"} for name in ("tabToNextCell", "tabToNextHeader")},
            },
            style={"height": height},
        )
        return grid

    def wire(self, ui: Wiring, block: Callable[..., dict[str, Any]], *reads: State) -> None:
        """``block(desk, request, *reads)`` gives ``rowData`` and ``rowCount``."""
        requested = Input(self.id, "getRowsRequest")
        ui.draw(block, Output(self.id, "getRowsResponse"), requested, *reads, at_first=False)
        stores = [State(store, "id") for store in (INSPECTED, self.also_sets) if store]
        ui.in_browser("openRow", Input(self.id, "cellClicked"), *stores)


def side_columns() -> list[Column]:
    side = {"cellRenderer": "Chips", "cellDataType": False, "minWidth": 120}
    return [
        side | {"field": "lhs", "headerName": "Baskets with", "flex": 3},
        side | {"field": "rhs", "headerName": "also hold", "flex": 2},
    ]


def number_column(name: str, label: str, meaning: str) -> Column:
    return {
        "field": name,
        "headerName": label,
        "headerTooltip": meaning,
        "sortable": True,
        "sortingOrder": ["desc", "asc", None],
        "type": "rightAligned",
        "wrapHeaderText": True,
        "width": max(72, 44 + 7 * max(map(len, label.split()))),  # its longest word, beside the sort arrow
    }


def rule_cells(rule: Rule) -> dict[str, Any]:
    """What every row has."""
    sides = {name: [[node.name, node.is_category] for node in getattr(rule, name)] for name in ("lhs", "rhs")}
    return {"handle": to_handle(rule.key), **sides}
