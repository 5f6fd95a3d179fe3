"""Install one Python from conda-forge: `python conda.py MINOR PLATFORM DRAFT FINAL DOWNLOADS`.

This is a program of its own so that it can be killed, and so that the solver's memory is not
the host's.
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(minor: str, platform: str, draft: Path, final: Path, downloads: Path) -> None:
    # The configuration that pixi and other rattler tools share: mirrors, proxies, credentials.
    config = rattler.Config.load_from_default_locations("sklearn-harness")
    client = rattler.Client.from_config(config, timeout=120)
    subdir = rattler.Subdir(platform)
    records = await rattler.solve(
        [os.environ.get("HARNESS_CONDA_CHANNEL") or "conda-forge"],
        # The build string rules out PyPy, and free-threaded and debug builds.
        [f"python[version='{minor}.*', build='^(?!.*debug).*_(cpython|cp3[0-9]+)$']"],
        gateway=rattler.Gateway(cache_dir=downloads / "repodata", client=client),
        platforms=[subdir, rattler.Subdir("noarch")],
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records,
        draft,
        cache_dir=downloads / "packages",
        platform=subdir,
        client=client,
        show_progress=False,
        alternative_target_prefix=final,
    )


if __name__ == "__main__":
    try:
        asyncio.run(install(sys.argv[1], sys.argv[2], *map(Path, sys.argv[3:6])))
    except Exception as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)  # rattler's threads can crash an interpreter that is shutting down
