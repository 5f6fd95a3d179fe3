"""What a model file says about itself, found without running any of it."""

import lzma
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness.errors import UsageError
from harness.models.native import native_class, read_native_facts
from harness.models.opcodes import MAX_BYTES, Opcodes, TooLargeError
from harness.models.reader import Facts, ForgottenError, Name, PickleReader, UnreadableError
from harness.models.skops import is_skops_file, read_skops_facts
from harness.models.streams import open_stream
from harness.probe.models.allowed import GETATTR, is_allowed_name, is_model_part

_MOST_READINGS = 8
_LISTED_NAMES = 12
# lz4 raises RuntimeError, and gzip and bz2 raise OSError.
_DAMAGE = (ValueError, IndexError, OSError, RuntimeError, zlib.error, lzma.LZMAError)


@dataclass(frozen=True)
class ModelFile:
    path: Path
    facts: Facts
    compression: str | None = None
    has_more: bool = False  # bytes follow the first pickle
    is_skops: bool = False
    native: str = ""  # the library whose own format it has

    @property
    def modules(self) -> list[str]:
        return list(dict.fromkeys(name.module for name in self.facts.names))

    @property
    def foreign_names(self) -> list[Name]:
        excused = [GETATTR] if self.refers_to("scipy.stats.", "xgboost.") else []
        return [n for n in self.facts.names if not is_allowed_name(*n) and n not in excused]

    @property
    def has_model_parts(self) -> bool:
        return any(is_model_part(*name) for name in self.facts.names)

    @property
    def may_hold_model(self) -> bool:
        return bool(self.facts.hidden or self.foreign_names or self.has_model_parts)

    @property
    def writers(self) -> dict[str, str]:
        """The libraries that the file says it was written by, each with a specifier."""
        # XGBoost has recorded its version since 1.0.
        is_old = any(
            n.module.startswith("xgboost") and n.name == "Booster" for n in self.facts.names
        )
        return ({"xgboost": "<1"} if is_old else {}) | self.facts.libraries

    @property
    def joblib(self) -> str | None:
        """The module whose `load` reads it; None for a plain pickle."""
        for module in self.modules:
            if "joblib.numpy_pickle" in module:
                return module.rpartition(".")[0]
        return "joblib" if self.compression else None

    @property
    def is_one_plain_file(self) -> bool:
        """Whether whatever code loads it would also load what `--migrate` makes of it.

        That does not hold for a row of pickles, or for a pickle that the code unpacks itself.
        """
        is_of_joblib = any("joblib.numpy_pickle" in module for module in self.modules)
        return not self.native and (is_of_joblib or not (self.compression or self.has_more))

    def refers_to(self, *prefixes: str) -> bool:
        return any(str(name).startswith(prefixes) for name in self.facts.names)


def read_model_file(path: Path) -> ModelFile:
    """Memory does not grow with the file. What cannot be followed is listed in `facts.hidden`."""
    if name := native_class(path):
        return ModelFile(path, read_native_facts(path, name), native=name.module.partition(".")[0])
    if is_skops_file(path):
        return ModelFile(path, read_skops_facts(path), is_skops=True)
    kept: set[int] = set()
    while True:
        facts = Facts()
        with open_stream(path) as (stream, compression):
            try:
                PickleReader(Opcodes(stream), facts, kept).run()
                return ModelFile(path, facts, compression, has_more=bool(stream.read(1).strip()))
            except ForgottenError as error:
                if error.index not in kept and len(kept) < _MOST_READINGS:
                    kept.add(error.index)
                    continue
                facts.hidden.add("a name that is computed while loading")
            except UnreadableError as error:
                facts.hidden.add(str(error))
            except TooLargeError:
                limit = f"{MAX_BYTES >> 30} GB"
                raise UsageError(f"{path} unpacks to more than the limit of {limit}.") from None
            except (EOFError, *_DAMAGE) as error:
                raise _unreadable(ModelFile(path, facts, compression), error) from None
            return ModelFile(path, facts, compression)


def starts_as_pickle(path: Path) -> bool:
    """Protocols 0 and 1 have no mark, and no Python 3 writes them unless it is told to."""
    try:
        with open_stream(path) as (stream, _):
            return stream.read(2) in (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")
    except (UsageError, EOFError, *_DAMAGE):
        return False


def refuse_untrusted(file: ModelFile, is_projects: Callable[[Name], bool]) -> None:
    names = [str(name) for name in file.foreign_names if not is_projects(name)]
    if refused := names + sorted(file.facts.hidden):
        listed = ", ".join(refused[:_LISTED_NAMES])
        if len(refused) > _LISTED_NAMES:
            listed += f" and {len(refused) - _LISTED_NAMES} more"
        raise refusal(file, listed)


def refusal(file: ModelFile, names: str) -> UsageError:
    return UsageError(
        f"{file.path} is refused, because loading it could run other code than a model's. It "
        f"refers to: {names}. If that is your own code, say where it is with --code. If you "
        "trust whoever made the file, add --trust."
    )


def _unreadable(file: ModelFile, error: Exception) -> UsageError:
    # Plain text can pass for a few opcodes, but not for a protocol header or a known class.
    began = file.facts.protocol or len(file.foreign_names) < len(file.facts.names)
    is_cut = isinstance(error, EOFError)
    failed_to_unpack = file.compression and not isinstance(error, ValueError | IndexError)
    if not (began or failed_to_unpack):
        return UsageError(
            f"{file.path} is not a pickle or joblib file. Give a model that was saved with "
            "pickle.dump or joblib.dump."
        )
    problem = "is truncated: it ends before the model does" if is_cut else f"is damaged ({error})"
    return UsageError(f"{file.path} {problem}. Copy or download it again, as a binary file.")
