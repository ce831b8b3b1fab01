"""The files that a study was read from. They stay beside it, and do not travel with it."""

import re
import shutil
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Annotated, Self

from pydantic import Field

from rulee_garvis.engine.errors import InputError
from rulee_garvis.formats.options import SIZE_LIMIT

_CHUNK_BYTES = 2**20
_MAX_NAME = 60  # characters, so that any of them fit in a file system's 255 bytes


def file_name(name: str) -> str:
    """The last part of ``name``, as any file system will take it."""
    last = re.split(r"[/\\]", name)[-1]
    return re.sub(r'[\x00-\x1f:*?"<>|\ud800-\udfff]', "_", last)[-_MAX_NAME:].strip(". ") or "file"


@dataclass(frozen=True)
class Upload:
    name: str
    folder: Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]

    @classmethod
    def named(cls, name: str) -> Self:
        return cls(file_name(name), uuid.uuid4().hex)


@dataclass(frozen=True)
class Uploads:
    folder: Path

    @classmethod
    def beside(cls, study_path: Path) -> Self:
        return cls(study_path.with_suffix(".uploads"))

    def path(self, upload: Upload) -> Path:
        return self.folder / upload.folder / file_name(upload.name)

    def has(self, upload: Upload) -> bool:
        return self.path(upload).is_file()

    def receive(self, name: str, stream: IO[bytes], limit: int = SIZE_LIMIT) -> Upload:
        upload = Upload.named(name)
        self.path(upload).parent.mkdir(parents=True)
        try:
            with self.path(upload).open("wb") as file:
                while chunk := stream.read(_CHUNK_BYTES):
                    if file.write(chunk) and file.tell() > limit:
                        raise InputError(f"{upload.name} is larger than the limit of {limit / 2**30:.3g} GB.")
        except BaseException:
            self.discard(upload)
            raise
        return upload

    def discard(self, upload: Upload) -> None:
        shutil.rmtree(self.path(upload).parent, ignore_errors=True)

    def keep_only(self, uploads: Iterable[Upload]) -> None:
        kept = {upload.folder for upload in uploads}
        for folder in self.folder.glob("*"):
            if folder.name not in kept:
                shutil.rmtree(folder, ignore_errors=True)
