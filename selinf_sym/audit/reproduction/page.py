"""The report as one HTML page, with no scripts and nothing to fetch but the figures beside it."""

import re
from collections.abc import Mapping

from ...render import Table, escape_html
from .chart import Chart
from .comparison import DIFFERS, REPLICATIONS, STANDARD_ERRORS, Recomputed
from .formulas import Errata

Part = Recomputed | Chart | Table | Errata

TITLE = "Bolotskikh (2016), recomputed"
STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff;
       max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
p, ul { max-width: 50rem }
code { overflow-wrap: anywhere }
section { border-top: 1px solid #bbb; margin-top: 2.5rem }
section > div { overflow-x: auto }
h2 { font-size: 1.25rem }
nav a { margin-right: .8em; white-space: nowrap }
img { max-width: 100% }
table { border-collapse: collapse; font-size: .85rem; font-variant-numeric: tabular-nums; margin: 1rem 0 }
caption { text-align: left; font-weight: 600; padding-bottom: .3rem }
th, td { padding: .15rem .5rem; border-bottom: 1px solid #e4e4e4; vertical-align: top }
section:not([id="table-3.11"]) td, td:first-child { white-space: nowrap }
th { border-bottom: 1px solid #555; vertical-align: bottom }
mark { background: #ffd9a8; padding: 0 .3em; font-weight: 600 }
"""
INTRODUCTION = f"""
<p>Each printed cell is listed beside the value from selinf-sym. <i>Ours</i> follows the method as the text
describes it. Where the printed numbers fit another reading, that one is shown too, as <i>inferred</i>: it
is our inference from the numbers, and may not be what the author did.</p>
<p>The printed numbers came from simulations. <i>Allowed</i> is {STANDARD_ERRORS} standard errors of such a
number if ours is the truth, for {REPLICATIONS} replications unless a note says otherwise. A cell that is
further from ours <mark>{DIFFERS}</mark>. Chance alone would put a few of several hundred cells there, above
all where the coverage is close to 1. <i>se</i> is our own simulation error, and is 0 or absent for an exact
value. The cells were transcribed from a scanned text, so a difference may also be damage in the scan.</p>
<p>The printed curves were not available as numbers. The figures follow their captions and the text.</p>
"""


def page_html(parts: Mapping[str, Part], summary: Table, seed: int) -> str:
    """Return the page for the named parts. It links to their CSV and PNG files."""
    links = " ".join(f'<a href="#{name}">{name.replace("-", " ").capitalize()}</a>' for name in parts)
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{TITLE}</title>\n<style>{STYLE}</style>\n</head>\n<body>\n<h1>{TITLE}</h1>",
        INTRODUCTION,
        f"<p>We used the seed {seed}. A verdict within our own error of the limit can change with it.</p>",
        f"<nav>{links}</nav>",
        summary.to_html() if len(summary) else "",
        *(_section(name, part) for name, part in parts.items()),
        "</body>\n</html>\n",
    ]
    return "\n".join(lines)


def _section(name: str, part: Part) -> str:
    link = f'<p><a href="{name}.csv">{name}.csv</a></p>'
    if isinstance(part, Errata):
        return f'<section id="{name}">\n{part.html}\n{link}\n</section>'
    main = part.table if isinstance(part, Recomputed) else part
    title = escape_html(main.title)
    lines = [f"<h2>{title}</h2>", *(f"<p>{escape_html(str(note))}</p>" for note in main.notes)]
    if isinstance(main, Chart):
        lines.append(f'<img src="{name}.png" alt="{title}">')
    else:
        grid = Table(main.columns, formats=main.formats).to_html()
        lines.append(grid)
    lines.append(link)
    if isinstance(part, Recomputed):
        lines += [extra.to_html() for extra in part.extras.values()]
    marked = re.sub(f">({DIFFERS}|erratum|scan)</td>", r"><mark>\1</mark></td>", "\n".join(lines))
    return f'<section id="{name}">\n{marked}\n</section>'
