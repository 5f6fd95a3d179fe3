"""The long-lived parts of a command: the releases, the environments and the runner."""

import contextlib
import glob
import threading
import time
from typing import Self

from harness import report
from harness.cache import cache_root
from harness.compare import Comparer
from harness.environments import Environments
from harness.project import Project
from harness.records import Document
from harness.releases import Catalogue
from harness.report.folder import own_paths
from harness.report.privacy import Privacy
from harness.running import Permissions, Runner
from harness.study.options import DEFAULT_TIMEOUT, Options
from harness.study.progress import Progress


class Session:
    def __init__(self, project: Project, options: Options) -> None:
        self.project = project
        self.options = options.within(project)
        self.catalogue = Catalogue()
        self.privacy = Privacy(self.options.include_data)
        self.progress = Progress(options.quiet, self.privacy.clean)
        self.not_run: list[str] = []  # files that were found and left, and may have results
        self.out_of_reach = ""  # the target that was given up for an older one
        self.began = time.monotonic()
        self._cleanup = contextlib.ExitStack()

    def __enter__(self) -> Self:
        options = self.options
        report.check_writable(options.out_folder, options.json_file)
        with contextlib.ExitStack() as stack:
            stack.enter_context(self.progress)
            environments = stack.enter_context(Environments(self.catalogue, self.progress.status))
            runner = Runner(
                environments,
                jobs=options.job_count,
                timeout=options.timeout or DEFAULT_TIMEOUT,
                fresh=options.fresh,
                exclude=self._excluded(),
                permissions=Permissions(options.allow_writes, options.allow_network),
                listener=self.privacy.hear,
            )
            self.runner = stack.enter_context(runner)
            self._cleanup = stack.pop_all()
        self._warming = threading.Thread(target=report.warm_up, daemon=True)
        self._warming.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._cleanup.close()

    def note(self, *remarks: str) -> None:
        """Add remarks to those that are shown with the verdict, each once."""
        notes = self.catalogue.notes
        notes += [remark for remark in dict.fromkeys(remarks) if remark not in notes]

    def comparer(self) -> Comparer:
        """Return a new comparer with the project's tolerances. Each scenario needs its own."""
        return Comparer(self.project.settings.tolerances, self.runner.array_folders)

    def publish(self, document: Document) -> None:
        self.runner.wind_down()
        self._warming.join()
        self.progress.clear()
        options = self.options
        self.privacy.withhold(document)
        report.write_results(
            document,
            options.out_folder,
            options.json_file,
            compact=options.compact,
        )

    def _excluded(self) -> list[str]:
        """The harness's own files are no part of the project, even when they lie inside it."""
        root, options = self.project.root, self.options
        reports = own_paths(options.out_folder)
        own = [cache_root(), options.json_file, options.patch_file, *reports]
        paths = (path.resolve() for path in own if path is not None)
        inside = [p.relative_to(root).as_posix() for p in paths if root in p.parents]
        return [*self.project.settings.exclude, *("/" + glob.escape(path) for path in inside)]
