import pytest

from domain.documents.urls import name_from_url, without_credentials


@pytest.mark.parametrize(
    ("url", "shown", "name"),
    [
        ("https://a.example/x/US%201.pdf?key=secret", "https://a.example/x/US%201.pdf", "US 1.pdf"),
        ("https://a.example/b.pdf#secret", "https://a.example/b.pdf", "b.pdf"),
        ("https://a.example?secret", "https://a.example", "a.example"),
        ("https://a.example:8443/b.pdf?user=me@secret", "https://a.example:8443/b.pdf", "b.pdf"),
        ("https://[2001:db8::1]:8443/b.pdf?secret", "https://[2001:db8::1]:8443/b.pdf", "b.pdf"),
        ("https://a.example/b.pdf;jsessionid=secret", "https://a.example/b.pdf", "b.pdf"),
        ("https://a.example/b.pdf&key=secret", "https://a.example/b.pdf", "b.pdf"),
        ("https://a.example/via/b.pdf%3Fkey%3Dsecret", "https://a.example/via/b.pdf", "b.pdf"),
        ("https://user:secret@a.example/", "https://a.example/", "a.example"),
        ("https://secret@a.example/b.pdf", "https://a.example/b.pdf", "b.pdf"),
        ("https://user:se/cr@et@a.example/b.pdf", "https://a.example/b.pdf", "b.pdf"),
        ("https://user:secret#1@a.example/b.pdf", "", "URL"),
        ("https://user:secret@a.example/b.pdf?user=me@secret", "", "URL"),
        ("a.example/b.pdf?next=https://secret", "a.example/b.pdf", "b.pdf"),
        (
            "https://a.example/@me/R&D;%20why%3F.pdf",
            "https://a.example/@me/R&D;%20why%3F.pdf",
            "R&D; why?.pdf",
        ),
    ],
)
def test_what_is_shown_of_a_url_holds_no_key(url, shown, name):
    assert (without_credentials(url), name_from_url(url)) == (shown, name)
