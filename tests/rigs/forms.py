import re


def csrf_field(page):
    """Returns the hidden field that this page's forms send."""
    found = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', page.text)
    return {"csrfmiddlewaretoken": found[1]}
