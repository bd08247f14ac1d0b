"""Word i of the source translates word i of the target."""

MARKUP = ["<script>", "</script><img/src=x/onerror=document.title=1>", "<b>", "<!--", "&amp;"]
AWKWARD = [*MARKUP, "__proto__", "{{7*7}}", "a:b&c=d#e", "donaudampfschifffahrt" * 4]
SOURCE = [*AWKWARD, "mädchen", "ŋɔŋ", "q'ij", "ışık", "horse", *(f"word{n}" for n in range(46))]
TARGET = ["كلب", "שלום", "ንጉሥ", "किताब", "कातिब", "사람", "дом", *(f"كلمة{n}" for n in range(53))]
