from serendip.design.domains import DOMAINS, in_domain
from serendip.design.paper import paper_design


def texts(design):
    return [statement.text["en"] for statement in design.statements]


def test_statements_and_card_follow_the_domain_there_and_back():
    films = in_domain(paper_design(), "films")
    assert (
        texts(films)[2] == "The film recommended to me is different from the types of films I watched before."
    )
    assert texts(films)[8] == "I would watch the film recommended, given the opportunity."
    assert "price" not in films.presentation.card
    for domain in DOMAINS:
        assert in_domain(in_domain(films, domain), "products") == paper_design()


def test_an_edited_statement_stays():
    data = paper_design().model_dump()
    data["pages"][0]["questions"][0]["text"] = "The item suits me."
    assert texts(in_domain(type(paper_design())(**data), "news"))[0] == "The item suits me."
