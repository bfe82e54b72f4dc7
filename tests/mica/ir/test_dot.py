import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from mica.ir.dot import print_graph
from mica.ir.parser import parse_module

MODULE = r"""function graph()
node:
  write_text "\"<b>\" &amp; \\N {|} é"
  branch true, node.1, edge
node.1:
  jump edge
edge:
  return
"""


def test_edges_say_which_way_a_branch_goes():
    edges = [line.strip() for line in print_graph(parse_module(MODULE)).splitlines() if "->" in line]
    assert edges == ['b0_0 -> b0_1 [label="true"];', 'b0_0 -> b0_2 [label="false"];', "b0_1 -> b0_2;"]


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_shows_the_text_as_it_is():
    long = MODULE.replace("  return", f'  write_text "{"x" * 20000}"\n' + "  write 1\n" * 5000 + "  return")
    graph = print_graph(parse_module(long)).encode()
    drawing = subprocess.run(["dot", "-Tsvg"], input=graph, capture_output=True, check=True)
    texts = [" ".join(text.split()) for text in ElementTree.fromstring(drawing.stdout).itertext()]
    assert MODULE.splitlines()[2].strip() in texts
    assert not drawing.stderr
