from topicbtg import Translator


def test_capitals_that_follow_the_source_or_a_heading_stay_in_their_own_line(old_model):
    translator = Translator.load(old_model)
    translator.learn(["la POMME de la fille", "Roue Verte"], ["the girl's APPLE", "The Green Wheel"])
    lines = ["Un roi vend la pomme noire, et le chien cherche la roue verte."]
    assert translator.translate(lines)[0].text[1:].islower()
