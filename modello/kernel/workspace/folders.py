"""Where state lives."""

import os
from pathlib import Path

import platformdirs

_NETWORKED = ("nfs", "cifs", "smb", "afpfs", "afs", "9p", "ceph", "lustre", "gpfs", "fuse.sshfs", "fuse.glusterfs")


def _home() -> Path | None:
    return Path(home).expanduser().absolute() if (home := os.environ.get("MODELLO_HOME")) else None


def folder_variables() -> dict[str, str]:
    """The variables that are set and move the journal or the cache, as another program must have them."""
    if home := _home():
        return {"MODELLO_HOME": str(home)}
    return {name: value for name in ("XDG_STATE_HOME", "XDG_CACHE_HOME") if (value := os.environ.get(name))}


def state_folder() -> Path:
    return _home() or platformdirs.user_state_path("modello", appauthor=False)


def cache_folder() -> Path:
    return (
        home / "cache" if (home := _home()) else platformdirs.user_cache_path("modello", appauthor=False) / "geometry"
    )


def default_root() -> Path:
    """The working folder, unless a client started us somewhere that is no place for files."""
    here = Path.cwd()
    if here != here.parent and os.access(here, os.W_OK):
        return here
    folder = platformdirs.user_documents_path() / "Modello"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def is_on_a_network(path: Path) -> bool:
    import psutil

    path = path.resolve()
    mounts = [mount for mount in psutil.disk_partitions(all=True) if path.is_relative_to(mount.mountpoint)]
    mount = max(mounts, key=lambda mount: len(mount.mountpoint), default=None)
    is_remote = mount is not None and (mount.fstype.startswith(_NETWORKED) or "remote" in mount.opts.split(","))
    return is_remote or path.drive.startswith("\\\\")
