"""Starting the jobs of the Data step, all of which read the file again."""

from functools import partial

from rulee_garvis.dashboard.views.data.labels import on_screen
from rulee_garvis.engine.errors import InputError
from rulee_garvis.formats import ReadOptions
from rulee_garvis.study import preparing
from rulee_garvis.study.contents import DataRecord
from rulee_garvis.study.desk import Desk
from rulee_garvis.study.study import Preparation
from rulee_garvis.study.wording import refusing_in


def record_of(desk: Desk) -> DataRecord:
    """The file that the step shows."""
    recipe = desk.contents.recipe
    if record := recipe.pending_data or recipe.data:
        return record
    raise InputError("This study has no basket file. Load one first.")


def can_reread(desk: Desk) -> bool:
    record = desk.contents.recipe.pending_data or desk.contents.recipe.data
    return record is not None and desk.study.uploads.has(record.upload)


def reread(desk: Desk, title: str, options: ReadOptions) -> None:
    upload = record_of(desk).upload
    start(
        desk, title, partial(preparing.read_data, uploads=desk.study.uploads, upload=upload, options=options)
    )


def start(desk: Desk, title: str, preparation: Preparation) -> None:
    desk.study.prepare(title, refusing_in(on_screen)(preparation))
