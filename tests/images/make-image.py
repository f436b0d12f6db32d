#!/usr/bin/env python3
"""Add an image to an OCI layout. Print its digest, that of its last manifest, and that of each layer.

A layer is a list of entries with ";" between them: "file NAME [TEXT]", "folder NAME", "link NAME TARGET",
"hard NAME TARGET", "pipe NAME", "device NAME" or "busybox".
The entries "gzip", "zstd" and "cut" say how it is stored.
"""
import argparse
import gzip
import hashlib
import io
import json
import platform
import shutil
import subprocess
import tarfile
from pathlib import Path

TYPES = {"file": tarfile.REGTYPE, "folder": tarfile.DIRTYPE, "link": tarfile.SYMTYPE, "hard": tarfile.LNKTYPE,
         "pipe": tarfile.FIFOTYPE, "device": tarfile.CHRTYPE}
STORAGE = {
    "cut": lambda data: data[:514],
    "gzip": lambda data: gzip.compress(data, 1, mtime=0),
    "zstd": lambda data: subprocess.check_output(["zstd", "-q"], input=data),
}
APPLETS = "sh cat ls id env mv rm mkdir ln stat wget grep"
OWN = {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
MEDIA = "application/vnd.oci.image."


def add(archive, kind, name, rest="", data=None):
    entry = tarfile.TarInfo(name)
    entry.type, entry.mode, entry.mtime = TYPES[kind], 0o4555, 1000000000
    if kind == "file":
        data = data or f"{rest}\n".encode()
        entry.size = len(data)
    else:
        entry.linkname = rest
    archive.addfile(entry, io.BytesIO(data) if data else None)


def store(data, media):
    data = data if isinstance(data, bytes) else json.dumps(data).encode()
    digits = hashlib.sha256(data).hexdigest()
    (blobs / digits).write_bytes(data)
    return {"mediaType": MEDIA + media, "digest": f"sha256:{digits}", "size": len(data)}


def store_layer(text):
    entries = [entry.strip() for entry in text.split(";") if entry]
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for entry in entries:
            if entry == "busybox":
                add(archive, "file", "bin/busybox", data=Path(shutil.which("busybox")).read_bytes())
                for applet in APPLETS.split():
                    add(archive, "link", f"bin/{applet}", "/bin/busybox")
            elif entry not in STORAGE:
                add(archive, *entry.split(" ", 2))
    data, media = buffer.getvalue(), "layer.v1.tar"
    for step in filter(STORAGE.__contains__, entries):
        data, media = STORAGE[step](data), media + ("" if step == "cut" else f"+{step}")
    return store(data, media)


def store_manifest(architecture):
    system = {"os": "linux", "architecture": OWN if architecture == "own" else architecture}
    config = store({**system, "config": {"Env": [*options.env, f"BUILT_FOR={architecture}"]}}, "config.v1+json")
    return store({"schemaVersion": 2, "config": config, "layers": layers}, "manifest.v1+json"), system


parser = argparse.ArgumentParser()
parser.add_argument("folder", type=Path)
parser.add_argument("tag")
parser.add_argument("layers", nargs="*")
parser.add_argument("--env", action="append", default=[])
parser.add_argument("--for", dest="architectures", action="append", help="more than one makes an index")
options = parser.parse_args()

blobs = options.folder / "blobs/sha256"
blobs.mkdir(parents=True, exist_ok=True)
layers = [store_layer(text) for text in options.layers]
manifests = [store_manifest(name) for name in options.architectures or ["own"]]
top = manifests[0][0] if len(manifests) == 1 else store(
    {"schemaVersion": 2, "manifests": [{**manifest, "platform": system} for manifest, system in manifests]}, "index.v1+json")
name = {"org.opencontainers.image.ref.name": options.tag}
index = options.folder / "index.json"
others = [entry for entry in json.loads(index.read_text())["manifests"] if entry["annotations"] != name] if index.exists() else []
index.write_text(json.dumps({"schemaVersion": 2, "manifests": [*others, {**top, "annotations": name}]}))
print(*(blob["digest"] for blob in (top, manifests[-1][0], *layers)), sep="\n")
