"""The languages that encoders were pretrained on, as their model cards list them."""

SMALL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"  # the default

_XLM_R = """af am ar as az be bg bn br bs ca cs cy da de el en eo es et eu fa fi fr fy ga gd gl gu ha he hi hr hu hy id
is it ja jv ka kk km kn ko ku ky la lo lt lv mg mk ml mn mr ms my ne nl no om or pa pl ps pt ro ru sa sd si sk sl so sq
sr su sv sw ta te th tl tr ug uk ur uz vi xh yi zh"""
_LABSE = """af sq am ar hy as az eu be bn bs bg my ca ceb zh co hr cs da nl en eo et fi fr fy gl ka de el gu ht ha haw
he hi hmn hu is ig id ga it ja jv kn kk km rw ko ku ky lo la lv lt lb mk mg ms ml mt mi mr mn ne no ny or fa pl pt pa ro
ru sm gd sr st sn si sk sl so es su sw sv tl tg ta tt te th bo tr tk ug uk ur uz vi cy wo xh yi yo zu"""
_VARIETIES = "cnr fil kmr nb nn prs sh yue"  # of languages that both have, under other codes

_LISTS = {
    "FacebookAI/xlm-roberta-base": _XLM_R,
    "FacebookAI/xlm-roberta-large": _XLM_R,
    "sentence-transformers/LaBSE": _LABSE,
    # These two learnt from XLM-R's vocabulary and weights.
    SMALL_ENCODER: _XLM_R,
    "sentence-transformers/paraphrase-multilingual-mpnet-base-v2": _XLM_R,
}


def pretrained_languages(encoder: str) -> list[str]:
    """Empty for an encoder of which that is not known."""
    listed = _LISTS.get(encoder.partition("@")[0])
    return f"{listed} {_VARIETIES}".split() if listed else []
