import html
import re


def words_of(response):
    """Returns the text of a page as its reader sees it, with single spaces."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", response.text)).split())
