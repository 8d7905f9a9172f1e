"""Small TMX files for tests."""


def tmx(*units, declaration=""):
    return f"{declaration}<tmx><body>{''.join(f'<tu>{unit}</tu>' for unit in units)}</body></tmx>"


def variants(source="un", target="one"):
    return f'<tuv xml:lang="fr"><seg>{source}</seg></tuv><tuv xml:lang="en"><seg>{target}</seg></tuv>'
