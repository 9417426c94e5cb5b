from bs4 import BeautifulSoup
from werkzeug.test import Client


class Marker:
    """A browser with no script: it loads pages and sends their forms."""

    def __init__(self, app, name):
        self.client = Client(app)
        self.open("/secret/").send("form.welcome", name=name)

    def open(self, path, **options):
        self.response = self.client.open(path, **options)
        if self.response.location:
            return self.open(self.response.location)
        self.path, self.page = path, BeautifulSoup(self.response.text, "html.parser")
        self.text = " ".join(self.page.text.split())
        return self

    def follow(self, words):
        return self.open(next(a["href"] for a in self.page.select("a") if words in a.text))

    def fields(self, selector):
        form = self.page.select_one(selector)
        sent = form.select("input[name]:not([type=checkbox], [type=file], [form])")
        data = {field["name"]: field.get("value", "") for field in sent}
        for menu in form.select("select"):
            data[menu["name"]] = (menu.select_one("[selected]") or menu.option)["value"]
        return data

    def send(self, selector, headers=None, **fields):
        form, data = self.page.select_one(selector), self.fields(selector) | fields
        return self.open(form.get("action", self.path), method="POST", data=data, headers=headers)

    def answer_of(self, key):
        return self.open(f"/secret/student?key={key}").follow("Open the answer")
