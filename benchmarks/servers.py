"""Sites on loopback for the benchmarks to crawl. They need nginx, and Debian's apt-get for the documentation sites."""

import getpass
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# A Debian package, and the folder in it that is a site.
DOCUMENTATION = {
    "python3.11-doc": "usr/share/doc/python3.11/html",
    "postgresql-doc-15": "usr/share/doc/postgresql-doc-15/html",
    "sqlite3-doc": "usr/share/doc/sqlite3",
    "python-django-doc": "usr/share/doc/python-django-doc/html",
    "git-doc": "usr/share/doc/git-doc",
    "cmake-doc": "usr/share/doc/cmake-data/html",
    "apache2-doc": "usr/share/doc/apache2-doc/manual",
    "gimp-help-en": "usr/share/gimp/2.0/help/en",
}
MANUALS = {
    "linux-doc-6.1": "usr/share/doc/linux-doc-6.1/html",
    "octave-doc": "usr/share/doc/octave/octave.html",
    "python-sqlalchemy-doc": "usr/share/doc/python-sqlalchemy-doc/html",
    "debian-handbook": "usr/share/doc/debian-handbook/html/ja-JP",
    "libglib2.0-doc": "usr/share/gtk-doc/html/gio",
}


def package_roots(sites: dict[str, str], cache: Path) -> list[Path]:
    cache.mkdir(parents=True, exist_ok=True)
    for package in (package for package in sites if not (cache / package).exists()):
        subprocess.run(["apt-get", "download", "-qq", package], cwd=cache, check=True)
        subprocess.run(["dpkg", "-x", next(cache.glob(f"{package}_*.deb")), cache / package], check=True)
    return [cache / package / root for package, root in sites.items()]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def served(roots: list[Path], work: Path) -> Iterator[Path]:
    """Serves each root on an address of its own, and yields a seed file. Statuses go to access.log in `work`."""
    port = free_port()
    places = {f"127.0.3.{number}:{port}": root for number, root in enumerate(roots, 1)}
    (work / "seeds.txt").write_text("".join(f"http://{place}/index.html\n" for place in places))
    servers = " ".join(f'server {{ listen {place}; root "{root.resolve()}"; }}' for place, root in places.items())
    (work / "nginx.conf").write_text(
        f"""daemon off; user {getpass.getuser()}; pid nginx.pid; events {{}}
        http {{ include /etc/nginx/mime.types; log_format short '$status'; access_log access.log short; {servers} }}"""
    )
    with subprocess.Popen(["nginx", "-p", work, "-c", "nginx.conf", "-e", "/dev/null"]) as nginx:
        try:
            for _ in range(100):
                with suppress(OSError), socket.create_connection(("127.0.3.1", port)):
                    break
                time.sleep(0.05)
            yield work / "seeds.txt"
        finally:
            nginx.terminate()
