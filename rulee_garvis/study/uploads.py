"""The files that a study was read from. They stay beside it, and do not travel with it."""

import re
import shutil
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Annotated, Self

from pydantic import Field

from rulee_garvis.engine.errors import InputError
from rulee_garvis.formats.options import SIZE_LIMIT, ReadOptions
from rulee_garvis.study.limits import with_start_option

_CHUNK_BYTES = 2**20
_MAX_NAME = 60  # characters, so that any of them fit in a file system's 255 bytes


def file_name(name: str) -> str:
    """The last part of ``name``, as any file system will take it."""
    last = re.split(r"[/\\]", name)[-1]
    return re.sub(r'[\x00-\x1f:*?"<>|\ud800-\udfff]', "_", last)[-_MAX_NAME:].strip(". ") or "file"


def too_large(size_limit: int) -> str:
    """What follows the name of a file that is."""
    size = f"{size_limit / 2**30:.4g} GB" if size_limit >= 2**30 else f"{size_limit / 2**20:.4g} MB"
    return with_start_option(f"is over the limit of {size}. Use less, or raise size_limit.")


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
    size_limit: int = SIZE_LIMIT

    @classmethod
    def beside(cls, study_path: Path, size_limit: int = SIZE_LIMIT) -> Self:
        return cls(study_path.with_suffix(".uploads"), size_limit)

    def limited(self, options: ReadOptions | None = None) -> ReadOptions:
        """``options`` under this machine's limit, whatever a study has stored."""
        return replace(options or ReadOptions(), size_limit=self.size_limit)

    def path(self, upload: Upload) -> Path:
        return self.folder / upload.folder / file_name(upload.name)

    def has(self, upload: Upload) -> bool:
        return self.path(upload).is_file()

    def receive(self, name: str, stream: IO[bytes]) -> Upload:
        upload = Upload.named(name)
        self.path(upload).parent.mkdir(parents=True)
        try:
            with self.path(upload).open("wb") as file:
                while chunk := stream.read(_CHUNK_BYTES):
                    if file.write(chunk) and file.tell() > self.size_limit:
                        raise InputError(f"{upload.name} {too_large(self.size_limit)}")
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
