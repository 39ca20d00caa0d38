"""The release's number, which package.xml alone declares."""

from xml.etree import ElementTree

from sov_seg.core.files import share_folder


def version() -> str:
    return ElementTree.parse(share_folder() / "package.xml").findtext("version", "")
