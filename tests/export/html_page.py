"""A report as a browser's parser sees it."""

import base64
from html.parser import HTMLParser

from svm_desktop.export.report.methods import methods
from svm_desktop.export.report.references import Citations


def methods_text(contents):
    return " ".join(paragraph.text for paragraph in methods(contents, Citations()))


class HtmlPage(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.pieces = [], []
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join(" ".join(self.pieces).split())

    @property
    def images(self):
        """Each title with its file's bytes."""
        shown = [attributes for tag, attributes in self.tags if tag == "img"]
        return {image["alt"]: base64.b64decode(image["src"].split(",")[1]) for image in shown}

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.pieces.append(data)
