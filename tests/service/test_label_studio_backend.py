import json

import pytest

CONFIG = """<View>
  <Labels name="people" toName="body"><Label value="Person"/></Labels>
  <Labels name="events" toName="body"><Label value="die"/><Label value="Blast" predicted_values="Attack"/></Labels>
  <Text name="body" value="$article"/>
</View>"""
TEXT = "🔥 Soldados hoy:\r\nella murió allí. Él bombardeó."
FOUND = [(22, 27, ["die"]), (37, 46, ["Blast"])]


def spans(prediction):
    return [tuple(map(result["value"].get, ("start", "end", "labels"))) for result in prediction["result"]]


def test_suggestions_use_the_projects_names_and_spare_a_random_sample(service):
    data = {"article": TEXT, "lang": "es"}
    tasks = [{"data": data}, {"data": data | {"purpose": "random sample"}}]
    answer = service.client.post("/predict", json={"tasks": tasks, "label_config": CONFIG})
    suggested, sampled = answer.json()["results"]
    assert (spans(suggested), spans(sampled)) == (FOUND, [])
    assert {(result["from_name"], result["to_name"]) for result in suggested["result"]} == {("events", "body")}


@pytest.mark.parametrize("config", ["<View", "<View/>", CONFIG.replace("<Text", '<Text valueType="url"')])
def test_a_config_that_cannot_hold_the_events_is_refused(service, config):
    answer = service.client.post("/setup", json={"schema": config})
    assert (answer.status_code, "polyevent review" in answer.json()["detail"]) == (422, True)


def test_a_real_label_studio_gets_live_suggestions(label_studio, serve, distilled, tmp_path):
    service = serve(distilled.folder / "models/fast", token := "only-for-this-test")
    user = label_studio("backend@example.org")
    (tmp_path / "config.xml").write_text(CONFIG)
    (tmp_path / "tasks.json").write_text(json.dumps([{"data": {"article": TEXT, "lang": "es"}}]))
    project = user.create_project(tmp_path / "config.xml")
    user.upload(project, tmp_path / "tasks.json")
    backend = {"project": project, "url": service.url, "title": "Polyevent", "auth_method": "BASIC_AUTH"}
    user.api("POST", "ml/", json=backend | {"basic_auth_user": "anyone", "basic_auth_pass": token})
    task = user.api("GET", f"projects/{project}/next/").json()
    assert list(map(spans, task["predictions"])) == [FOUND]
    assert task["predictions"][0]["model_version"] == service.client.get("/health").json()["model"]
