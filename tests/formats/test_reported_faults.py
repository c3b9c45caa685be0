"""One test for each kind of fault that users of other tools have reported."""

from formats.cat_files import MT_ALTERNATIVE, neutral, second, standard, tmx, unit, xliff1

DRAFT = 'state="needs-review-translation"'


def test_inline_tags_are_neither_escaped_nor_flattened(desk):
    tagged = """<g id='1'>Tor <ph id="2">&lt;img alt="<sub>Bild</sub>"></ph></g>"""
    assert desk.target_after(standard(tagged, tagged), "[1Tür [2]1]") == tagged.replace("Tor", "Tür")


def test_entities_are_escaped_once_and_keep_their_spelling(desk):
    old = "A &amp;amp; B &quot;&#xFC;&#252;&quot; > Tor"
    assert desk.target_after(standard(target=old), 'A &amp; B "üü" > Tor & <i>') == f"{old} &amp; &lt;i&gt;"


def test_cdata_stays_cdata(desk):
    content = standard(target="<![CDATA[<b>Tor</b>]]> <![CDATA[a]]><![CDATA[b]]>")
    expected = "<![CDATA[<b>Tür & Tor</b>]]> <![CDATA[a]]><![CDATA[b]]>"
    assert desk.target_after(content, "<b>Tür & Tor</b> ab") == expected


def test_spaces_at_the_edges_and_beside_tags_stay(desk):
    content = standard('<x id="1"/>', '  Tor <x id="1"/>\t zu\n ')
    assert desk.first(content).target == neutral("  Tor [1]\t zu\n ")
    assert desk.target_after(content, "  Tür [1]\t zu\n ") == '  Tür <x id="1"/>\t zu\n '


def test_no_break_spaces_stay(desk):
    content = standard(target="5\xa0kg 6&#160;m Tor")
    assert desk.target_after(content, "5\xa0kg 6\xa0m Tür\u202f!") == "5\xa0kg 6&#160;m Tür\u202f!"


def test_an_alt_trans_is_not_the_target(desk):
    content = standard(target=None, after=MT_ALTERNATIVE)
    assert desk.first(content).target == ""
    assert f"Tür</target>{MT_ALTERNATIVE}" in desk.edit(content, "Tür")


def test_untouched_units_keep_their_states(desk):
    others = unit(on_unit='approved="yes"', on_target='state="final"', name=2) + unit(name=3)
    edited = desk.edit(xliff1(unit(on_target='state="new"') + others), "Tor")
    assert edited == xliff1(unit(target="Tor", on_target=DRAFT) + others)


def test_untouched_units_keep_their_layout(desk):
    odd = "<trans-unit\r\nid = '2'><!-- <trans-unit> -->\r\n<source >A</source ><target/></trans-unit >"
    content = xliff1(odd + unit(on_target=DRAFT) + odd)
    assert desk.edit(content, "Tor", index=1) == content.replace("Tür", "Tor")


def test_a_pasted_control_character_leaves_the_file_well_formed(desk):
    assert desk.first(desk.edit(standard(), "Tür\x0bzu\0\ud800", "\x0b\uffff")).target == "Tür zu"
    edited = desk.edit(second(), "Tür\x0bzu")
    assert 'Tür<cp hex="000B"/>zu' in edited
    assert desk.first(edited).target == "Tür\x0bzu"


def test_spellings_of_a_language_tag_match(desk):
    content = tmx().replace('"de"', '"de-DE"')
    for tag in ("de", "de_de", "DE-de"):
        assert [each.target for each in desk.open(content, "EN", tag).segments] == ["Tür"]


def test_tags_stay_with_their_words(desk):
    content = standard('<g id="a">red</g> <g id="b">door</g>', '<g id="b">Tor</g> in <g id="a">Rot</g>')
    assert desk.first(content).target == neutral("[2Tor2] in [1Rot1]")
    assert desk.target_after(content, "Die [1rote1] [2Tür2]") == 'Die <g id="a">rote</g> <g id="b">Tür</g>'
