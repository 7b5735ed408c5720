"""Follows every link of a site through Django's test client, and none that leaves the site."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

SITE = "http://testserver"
ATTRIBUTES = ("href", "src", "hx-get", "data-board")
IMPORTS = re.compile(r"""^(?:import|export)\b[^;"']*["']([./][^"']+)["']""", re.M)
STYLE_URLS = re.compile(r"""url\(\s*["']?([^"')]+)""")


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.links, self.anchors = [], set()
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        for name, value in attributes:
            if name in ATTRIBUTES:
                self.links.append(value or "")
            elif name == "id":
                self.anchors.add(value)


@dataclass
class Visit:
    status: int
    anchors: set | None = None  # of an HTML page
    links: list = field(default_factory=list)

    def lacks(self, anchor):
        # The viewer reads "#step=9" itself.
        is_checked = anchor and "=" not in anchor and self.anchors is not None
        return is_checked and unquote(anchor) not in self.anchors


def visit(client, address):
    response = client.get(address.removeprefix(SITE))
    if location := response.get("Location"):
        return Visit(response.status_code, links=[location])
    text, kind = response.getvalue().decode(errors="replace"), response.get("Content-Type", "")
    if "html" in kind:
        page = Page(text)
        return Visit(response.status_code, page.anchors, page.links)
    pattern = IMPORTS if "javascript" in kind else STYLE_URLS if "css" in kind else None
    return Visit(response.status_code, links=pattern.findall(text) if pattern else [])


def crawl(client, starts):
    """Returns the paths that were reached, and (page, link, what is wrong) for each broken link.

    Filters combine without end, so of the addresses that differ only in their query's values, all
    are fetched but just one has its links followed.
    """
    visits, forms, broken = {}, set(), set()
    waiting = [("", SITE + start) for start in starts]
    while waiting:
        source, link = waiting.pop()
        address, anchor = urldefrag(link)
        path = address.removeprefix(SITE)
        if address not in visits:
            found = visits[address] = visit(client, address)
            form = re.sub(r"=[^&]*", "", path)
            if found.status < 400 and form not in forms and not is_deep_in_admin(path):
                forms.add(form)
                targets = {urljoin(address, each) for each in found.links}
                waiting += [(path, each) for each in sorted(targets) if is_on_site(each)]
                broken |= {(path, "", "empty") for each in found.links if not each}
        found = visits[address]
        if found.status >= 400:
            broken.add((source, path, str(found.status)))
        elif found.lacks(anchor):
            broken.add((source, f"{path}#{anchor}", "no such anchor"))
    return {address.removeprefix(SITE) for address in visits}, sorted(broken)


def is_deep_in_admin(path):
    """Django's own admin links to every row of every table, in every order."""
    return path.startswith("/admin/") and path != "/admin/"


def is_on_site(address):
    return urlsplit(address)[:2] == urlsplit(SITE)[:2]
