from pathlib import Path
from xml.etree import ElementTree

from dbt_groundwork.loading import Mode
from dbt_groundwork.vault.catalog import Entity
from dbt_groundwork.vault.diagram import Diagram
from tests.support.direct import DirectModel, DirectProject
from tests.vault import cases

ROOT = Path(__file__).parent.parent.parent


def diagram_of(engine, models):
    project = DirectProject(engine)
    for path in models.rglob("*.sql"):
        DirectModel(project, path.stem, Mode.PARSE).render(path.read_text())
    return Diagram({name: Entity(**it["vault"]) for name, it in project.noted.items() if "vault" in it})


def test_parents_are_found_by_name_or_by_stage_column(duckdb_engine):
    diagram = diagram_of(duckdb_engine, cases.DATA / "project" / "models")
    assert diagram.edges["link_sale"] == ["hub_order", "hub_customer", "hub_store"]
    assert diagram.edges["nh_sat_payment"] == ["nh_link_payment"]
    assert diagram.edges["ref_sat_tax_v0"] == ["ref_hub_tax"]
    assert diagram.edges["pit_customer"][:2] == ["hub_customer", "sat_customer_v0"]
    places = [box.get("transform") for box in ElementTree.fromstring(diagram.svg()).findall("{*}g")]
    assert len(set(places)) == len(diagram.entities)


def test_a_bridge_is_joined_to_what_it_walks():
    tables = {name: Entity(name, keys=[f"hk_{name}"]) for name in ("hub", "link", "eff_sat_v0")}
    diagram = Diagram({**tables, "days": Entity("snapshots"), "br": Entity("bridge", [*tables, "days"])})
    assert diagram.edges["br"] == list(tables)
    assert diagram.mermaid().count("n0 -.->") == diagram.svg().count("dasharray") == 3


def test_names_stay_text():
    diagram = Diagram({'a"] <b> & c': Entity("hub", keys=["hk"])})
    assert 'n0["a#34;#93; #60;b#62; #38; c"]' in diagram.mermaid()
    assert 'a"] <b> & c' in ElementTree.fromstring(diagram.svg()).itertext()


def test_the_picture_in_the_docs_is_current(duckdb_engine):
    diagram = diagram_of(duckdb_engine, ROOT / "benchmarks" / "tpch_vault" / "project" / "models")
    assert diagram.svg() == (ROOT / "docs" / "vault-diagram.svg").read_text()
