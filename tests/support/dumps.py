"""Small Stack Exchange dumps."""

from datetime import datetime, timedelta
from xml.sax.saxutils import quoteattr


def at(minute):
    """Minutes after the start of 2012."""
    return (datetime(2012, 1, 1) + timedelta(minutes=minute)).isoformat(timespec="milliseconds")


def question(id, minute, **more):
    row = {"Id": id, "PostTypeId": 1, "CreationDate": at(minute), "Title": f"Title {id}"}
    return row | {"Body": f"<p>question {id}</p>", "OwnerUserId": 1, **more}


def answer(id, to, minute, **more):
    row = {"Id": id, "PostTypeId": 2, "ParentId": to, "CreationDate": at(minute)}
    return row | {"Body": f"<p>answer {id}</p>", "OwnerUserId": 2, **more}


def comment(id, on, minute, **more):
    row = {"Id": id, "PostId": on, "CreationDate": at(minute)}
    return row | {"Text": f"comment {id}", "UserId": 1, **more}


def user(id, name):
    return {"Id": id, "DisplayName": name}


def write_dump(folder, encoding="utf-8", newline="\n", **files):
    """`files` are the rows of posts, comments and users. The first row is on line 3."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in files.items():
        path = folder / f"{name.title()}.xml"
        with path.open("w", encoding=encoding, errors="xmlcharrefreplace", newline=newline) as file:
            file.write(f'<?xml version="1.0" encoding="{encoding}"?>\n<{name}>\n')
            for row in rows:
                values = [f"{k}={quoteattr(str(v))}" for k, v in row.items() if v is not None]
                file.write(f"  <row {' '.join(values)} />\n")
            file.write(f"</{name}>\n")
    return folder
