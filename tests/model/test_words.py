import pytest

from reapipe.model.words import likeness, normal, plural, singular, snake, whole_words, words


def test_names_are_split_in_any_casing():
    assert words("parseHTTPResponse2") == ("parse", "http", "response", "2")
    assert words("labelIDs") == ("label", "ids")
    assert {normal(name) for name in ("createdAt", "created_at", "Created-At")} == {"createdat"}


def test_whole_words_keep_their_endings():
    assert whole_words("oauth2URLs") == ("oauth2", "urls")
    assert snake("/v2/Saved-searchIDs") == "v2_saved_search_ids"


@pytest.mark.parametrize("noun", ["tag", "category", "day", "box", "branch", "address", "status", "alias", "movie"])
def test_a_plural_leads_back_to_its_noun(noun):
    assert plural(noun) != noun
    assert singular(plural(noun)) == singular(noun) == noun


def test_likeness_falls_as_names_share_less():
    scores = [likeness("label_ids", other) for other in ("labelId", "labels", "old_label_name", "title")]
    assert 1 == scores[0] > scores[1] > scores[2] > scores[3] == 0


def test_an_abbreviation_is_alike_but_not_the_same():
    assert likeness("repo", "repository") == 0.9
    assert likeness("id", "idea") == likeness("", "") == 0
