from zipfile import ZipFile


def alter_blob(home, sha256):
    for path in home.glob(f"blobs/*/*/{sha256}"):
        path.write_bytes(b"altered")


def rewrite_zip(source, target, change):
    """`change` edits a dict of each member's name and bytes."""
    with ZipFile(source) as old:
        members = {name: old.read(name) for name in old.namelist()}
    change(members)
    with ZipFile(target, "w") as new:
        for name, data in members.items():
            new.writestr(name, data)
    return target
