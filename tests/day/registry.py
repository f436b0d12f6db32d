"""Registries for npm, pip, Go and Maven on loopback, filled from Debian's packages.

Each function fills a folder that is served at `url`, and returns the files in home that point its tool there.
"""
import base64
import hashlib
import json
import shutil
import tarfile
import threading
import zipfile
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib import metadata
from io import BytesIO
from pathlib import Path
from typing import Iterator

NODE_MODULES = [Path("/usr/share/nodejs"), Path("/usr/lib/nodejs")]
PYTHON_PACKAGES = Path("/usr/lib/python3/dist-packages")
GO_MODULES = Path("/usr/share/gocode/src")
MAVEN_REPOSITORY = Path("/usr/share/maven-repo")


def files_in(folder: Path) -> list[Path]:
    """Follows links, with which Debian joins its packages. A link to a package that is not installed is left out."""
    if not folder.is_dir():
        return [folder] if folder.exists() else []
    return [file for entry in sorted(folder.iterdir()) if entry.name != "__pycache__" for file in files_in(entry)]


def npm(folder: Path, url: str) -> dict[str, str]:
    wanted = ["eslint", "express", "mocha", "typescript"]
    for name in wanted:
        source = next(place / name for place in NODE_MODULES if (place / name).exists())
        manifest = json.loads((source / "package.json").read_text())
        # Debian has one version of each, and patches a package so that it does without what Debian lacks.
        needs = [need for key in ("dependencies", "optionalDependencies") for need in manifest.get(key, {})
                 if any((place / need).exists() for place in NODE_MODULES)]
        wanted += [need for need in needs if need not in wanted]
        for key in ("scripts", "optionalDependencies", "peerDependencies"):
            manifest.pop(key, None)
        manifest.update(name=name, dependencies=dict.fromkeys(needs, "*"))

        archive = folder / name / "package.tgz"
        archive.parent.mkdir(parents=True)
        with tarfile.open(archive, "w:gz", compresslevel=1, dereference=True) as tar:
            for file in files_in(source):
                content = json.dumps(manifest).encode() if file == source / "package.json" else file.read_bytes()
                entry = tar.gettarinfo(file, f"package/{file.relative_to(source)}")
                entry.size = len(content)
                tar.addfile(entry, BytesIO(content))
        manifest["dist"] = {"tarball": f"{url}/{name}/package.tgz",
                            "integrity": "sha512-" + base64.b64encode(hashlib.sha512(archive.read_bytes()).digest()).decode()}
        (folder / name / "index.html").write_text(json.dumps(
            {"name": name, "dist-tags": {"latest": manifest["version"]}, "versions": {manifest["version"]: manifest}}))
    return {".npmrc": f"registry={url}/\naudit=false\nfund=false\nupdate-notifier=false\n"}


def pip(folder: Path, url: str) -> dict[str, str]:
    # Debian drops a package's list of what it needs, so the project's list is complete, as `pip freeze` writes it.
    for name in (Path(__file__).parent / "projects/python/requirements.txt").read_text().split():
        package = next(iter(metadata.distributions(name=name, path=[str(PYTHON_PACKAGES)])))
        tops = (package.read_text("top_level.txt") or "").split() or {file.parts[0] for file in package.files or []}
        stem = f"{name.replace('-', '_')}-{package.version}"
        about = {"METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {package.version}\n",
                 "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
                 "entry_points.txt": package.read_text("entry_points.txt") or "", "RECORD": ""}
        (folder / name).mkdir()
        with zipfile.ZipFile(folder / name / f"{stem}-py3-none-any.whl", "w") as wheel:
            for top in {top.removesuffix(".py") for top in tops if not top.endswith("-info") and top != ".."}:
                for file in files_in(PYTHON_PACKAGES / top) + files_in(PYTHON_PACKAGES / f"{top}.py"):
                    wheel.write(file, file.relative_to(PYTHON_PACKAGES))
            for file_name, text in about.items():
                wheel.writestr(f"{stem}.dist-info/{file_name}", text)
    for name in ("setuptools", "wheel"):
        (folder / name).mkdir()
        shutil.copy(max(Path("/usr/share/python-wheels").glob(f"{name}-*.whl")), folder / name)
    return {".config/pip/pip.conf": f"[global]\nindex-url = {url}/\ndisable-pip-version-check = true\n"}


def go(folder: Path, url: str) -> dict[str, str]:
    version = "v1.0.0"
    for name in ("github.com/google/go-cmp", "github.com/gorilla/mux", "github.com/joho/godotenv"):
        versions = folder / name / "@v"
        versions.mkdir(parents=True)
        (versions / "list").write_text(version + "\n")
        (versions / f"{version}.info").write_text(json.dumps({"Version": version}))
        shutil.copy(GO_MODULES / name / "go.mod", versions / f"{version}.mod")
        with zipfile.ZipFile(versions / f"{version}.zip", "w") as archive:
            for file in files_in(GO_MODULES / name):
                archive.write(file, f"{name}@{version}/{file.relative_to(GO_MODULES / name)}")
    return {".config/go/env": f"GOPROXY={url}\nGOSUMDB=off\n"}


def maven(folder: Path, url: str) -> dict[str, str]:
    (folder / "debian").symlink_to(MAVEN_REPOSITORY)
    versions = "".join(f"<{jar.parts[-3]}.version>{jar.parts[-2]}</{jar.parts[-3]}.version>"
                       for jar in MAVEN_REPOSITORY.glob("org/apache/maven/plugins/*/*/*.jar"))
    # Debian's repository has no checksums.
    central = f"<id>central</id><url>{url}/debian</url><releases><checksumPolicy>ignore</checksumPolicy></releases>"
    # Java takes the home folder from the user database, and would use the real one.
    return {".mavenrc": 'MAVEN_OPTS="-Duser.home=$HOME"\n', ".m2/settings.xml": f"""<settings>
  <mirrors><mirror><id>debian</id><mirrorOf>*</mirrorOf><url>{url}/debian</url></mirror></mirrors>
  <profiles><profile>
    <activation><activeByDefault>true</activeByDefault></activation>
    <properties>{versions}</properties>
    <repositories><repository>{central}</repository></repositories>
    <pluginRepositories><pluginRepository>{central}</pluginRepository></pluginRepositories>
  </profile></profiles>
</settings>
"""}


class Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128  # npm opens many connections at once, and one that is dropped waits a second.


@contextmanager
def serve(folder: Path) -> Iterator[str]:
    with Server(("127.0.0.1", 0), partial(Handler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
