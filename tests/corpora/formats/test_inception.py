"""WebAnno TSV and XMI."""

import pytest

DIED = [(3, 7, "died", "Die")]
POS = "de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue"


def tsv(layers, body):
    header = "".join(f"#T_SP={layer}\n" for layer in layers)
    return f"#FORMAT=WebAnno TSV 3.3\n{header}\n\n{body}"


def died(layers, he, verb):
    return tsv(layers, f"#Text=He died\n1-1\t0-2\tHe\t{he}\t\n1-2\t3-7\tdied\t{verb}\t\n")


def xmi(elements, text="He died"):
    return (
        '<?xml version="1.0" encoding="UTF-8"?><xmi:XMI xmlns:xmi="http://www.omg.org/XMI" '
        'xmlns:cas="http:///uima/cas.ecore" xmlns:custom="http:///webanno/custom.ecore" '
        'xmlns:tcas="http:///uima/tcas.ecore" '
        'xmlns:type4="http:///de/tudarmstadt/ukp/dkpro/core/api/segmentation/type.ecore">\n'
        f'<type4:Token xmi:id="9" sofa="1" begin="0" end="2"/>\n{elements}\n'
        f'<cas:Sofa xmi:id="1" sofaID="_InitialView" sofaString="{text}"/></xmi:XMI>'
    )


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_stacks_subtokens_escapes_and_utf16(line_end, saved, loaded):
    layers = [POS, "webanno.custom.Event|ROLE_webanno.custom.Event:args_webanno.custom.Link|uima.tcas.Annotation|kind"]
    body = (
        "#Text=🔥 shot\n#Text=dead\n"
        "1-1\t0-2\t🔥\tX\t_\t_\t_\n"
        "1-2\t3-7\tshot\tV\tAgent[1]|_[2]\t1-1[7]|*\tDie[1]|A\\|B\\_\\[3\\][2]\n"
        "1-3\t8-12\tdead\tA\tAgent[1]\t1-1[7]\tDie[1]\n\n"
        "#Sentence.id=s2\n#Text=a\\\\b gunfire\n"
        "2-1\t14-17\ta\\b\tX\t_\t_\t_\n"
        "2-2\t18-25\tgunfire\tN\t_\t_\t_\n"
        "2-2.1\t21-25\tfire\t_\t_\t*\tAttack\n"
    )
    (document,) = loaded(saved("a.tsv", "\ufeff" + tsv(layers, body).replace("\n", line_end)))
    assert (document.id, document.text) == ("a", "🔥 shot\ndead \na\\b gunfire")
    found = [(t.start, t.text, t.type) for t in document.triggers]
    assert found == [(2, "shot", "A|B_[3]"), (2, "shot\ndead", "Die"), (20, "fire", "Attack")]


def test_the_layer_of_events_is_found_or_asked_for(saved, spans, refusal):
    assert spans(saved("a.tsv", died(["x.Actor|role", "x.Event|polarity|kind"], "A\t_\t_", "_\tNEG\tDie"))) == [DIED]
    path = saved("a.tsv", died(["x.Actor|role", "x.Deed|what|when"], "A\t_\t_", "_\tDie\tpast"))
    assert "Actor, Deed? Name it with --label-column" in refusal(path)
    assert "Deed.what, Deed.when? Name it with --label-column, or Deed.none" in refusal(path, label_column="deed")
    assert spans(path, label_column="Deed.what") == spans(path, label_column="what") == [DIED]
    assert spans(path, label_column="Deed.none,Actor") == [[(0, 2, "He", "A"), (3, 7, "died", "Deed")]]
    assert "Choose from: Actor, Deed" in refusal(path, label_column="Event")


def test_the_layer_is_chosen_for_the_whole_corpus(saved, spans, tmp_path):
    assert spans(saved("a.tsv", died([POS], "N", "V"))) == [None]
    saved("b.tsv", died(["x.Actor|role"], "A", "_")), saved("c.tsv", died(["x.Event|kind"], "_", "Die"))
    assert spans(tmp_path) == [[], [], DIED]


def test_an_empty_layer_of_events_means_no_events(saved, spans):
    assert spans(saved("a.tsv", died(["x.Actor|role", "x.Event|kind"], "A\t_", "_\t_"))) == [[]]


def test_a_layer_without_features_gives_its_name(saved, spans):
    assert spans(saved("a.tsv", died(["x.Die|"], "_", "*"))) == [DIED]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("3-7", "2-6", 'a.tsv:7: the token "died" is at 2-6, but the text there is " die"'),
        ("\tDie\t", "\t*\t", 'a.tsv:7: a trigger at 3-7 has the type ""'),
        ("\tDie\t", "", "a.tsv:7: has no column for the layer x.Event"),
        ("1-2\t", "", "a.tsv:7: "),
        ("1-2\t", "#Text=died\n2-1\t", "inside the last one"),
    ],
)
def test_broken_tsv(old, new, message, saved, refusal):
    assert message in refusal(saved("a.tsv", died(["x.Event|kind"], "Be", "Die").replace(old, new)))


def test_a_project_export_has_a_file_for_each_annotator(saved, spans, refusal, tmp_path):
    for user, label in ("INITIAL_CAS", "_"), ("ann", "Die"), ("bob", "End"):
        saved(f"annotation/story.txt/{user}.tsv", died(["x.Event|kind"], "_", label))
    assert "--annotator: ann, bob." in refusal(tmp_path)
    assert spans(tmp_path, annotator="ann") == [DIED]
    saved("curation/story.txt/CURATION_USER.tsv", died(["x.Event|kind"], "_", "Die"))
    assert spans(tmp_path) == [DIED]


@pytest.mark.parametrize("name", ["a.xmi", "a.xml"])
def test_xmi_counts_utf16_and_needs_no_type_system(name, saved, loaded, tmp_path):
    elements = (
        '<tcas:DocumentAnnotation xmi:id="2" sofa="1" begin="0" end="10" language="en"/>'
        '<custom:Event xmi:id="3" sofa="1" begin="6" end="10" kind="Life:Die" polarity="POS"/>'
        '<custom:Event xmi:id="4" sofa="1" end="2"><kind>Burn</kind><kind>Fire</kind></custom:Event>'
        '<custom:Event xmi:id="5" sofa="1" begin="3" end="5" kind="Deleted"/><cas:View sofa="1" members="2 3 4"/>'
    )
    saved(name, xmi(elements, "&#128293;&#10;He died"))
    saved("TypeSystem.xml", '<typeSystemDescription xmlns="http://uima.apache.org/resourceSpecifier"/>')
    (document,) = loaded(tmp_path)
    assert document.lang == "en"
    assert [(t.text, t.type) for t in document.triggers] == [("🔥", "Burn"), ("🔥", "Fire"), ("died", "Life:Die")]


def test_clinical_events_are_untyped(saved, spans):
    event = '<custom:EVENT xmi:id="3" sofa="1" begin="3" end="7" eventType="N/A" docTimeRel="BEFORE" polarity="POS"/>'
    path = saved("a.xmi", xmi(event + '<custom:ACTOR xmi:id="4" sofa="1" begin="0" end="2" role="PATIENT"/>'))
    assert spans(path) == [[(3, 7, "died", "EVENT")]]
    assert spans(path, label_column="EVENT.polarity") == [[(3, 7, "died", "POS")]]


def test_broken_xmi(saved, refusal):
    assert "a.xmi:3: <custom:Event> needs whole" in refusal(saved("a.xmi", xmi('<custom:Event begin="x" end="2"/>')))
    assert "holds 0 texts" in refusal(saved("a.xmi", "<other/>"))
    assert "is not expanded" in refusal(saved("a.xmi", '<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>'))
