"""Who gets into the admin pages, and which of oTree's are there."""

import re
import shutil
from pathlib import Path

import aiohttp
import pytest

from tests.live.harness import Served, Site, await_server, complete, free_port, http, live_study, running
from tests.studies import people, rules


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("login")
    with Served(folder, live_study(folder, people(1), rules(count=1), session={"labels": ["PC1"]})) as served:
        yield served


def log_in(site, path, password=None, **options):
    client = http()
    form_page = client.get(site.url + path)
    form = {
        "username": "admin",
        "password": site.secrets["OTREE_ADMIN_PASSWORD"] if password is None else password,
        "csrftoken": re.search(r'name="csrftoken" value="(\d+)"', form_page.text)[1],
    }
    return client, client.post(form_page.url, form, **options)


@pytest.mark.parametrize(
    ("asked", "reached"),
    [
        ("/", "/console"),
        ("/login", "/console"),
        ("/console", "/console"),
        ("/projector", "/projector"),
        ("/login?next=//localhost:1/", "/console"),
    ],
)
def test_login_leads_to_the_console_or_to_the_page_asked_for(served, asked, reached):
    _, response = log_in(served, asked, allow_redirects=False)
    assert response.headers["location"] == reached


def test_a_wrong_password_opens_nothing(served):
    client, _ = log_in(served, "/console", password="")
    assert "/login" in client.get(f"{served.url}/console").url


def test_redirects_keep_the_scheme_and_host_of_a_proxy(served):
    response = http().get(f"{served.url}/ExportIndex", headers={"Host": "lab.example"}, allow_redirects=False)
    assert response.headers["location"] == "/login"


def test_a_cookie_is_dead_after_logout_and_stays_dead_after_a_restart(served):
    (client, _), (colleague, _), copy = log_in(served, "/console"), log_in(served, "/console"), http()
    cookie = client.cookies.get_dict()

    def opens(path):
        copy.cookies.clear()
        return "/login" not in copy.get(served.url + path, cookies=cookie).url

    assert opens("/console")
    assert [client.get(f"{served.url}/logout").status_code for _ in range(2)] == [200, 200]
    assert not opens("/console")
    served.kill()
    served.start()
    assert not opens("/console")
    assert not opens("/ExportWide")
    assert copy.post(f"{served.url}/ltflab/console", json={}, cookies=cookie).status_code == 403
    assert colleague.get(f"{served.url}/console").url.endswith("/console")


def test_nothing_that_could_destroy_the_session_is_offered(served):
    (admin, _), run = log_in(served, "/console"), served.run
    admin.headers["otree-rest-key"] = served.secrets["OTREE_REST_KEY"]
    code = run.session_code
    for path in (
        "/CloseRoom/lab",
        f"/SessionEditProperties/{code}",
        f"/AdvanceSession/{code}",
        "/demo/study",
        "/create_session",
        "/api/sessions",
        "/sessions",
    ):
        response = admin.post(served.url + path)
        assert (response.status_code, "Nothing was changed" in response.text) == (403, True), path

    async def connect(path):
        async with aiohttp.ClientSession(cookies=admin.cookies.get_dict()) as client:
            await client.ws_connect(served.url + path)

    for path in ("/delete_sessions", "/create_session", "/create_demo_session"):
        with pytest.raises(aiohttp.WSServerHandshakeError):
            complete(connect(path))
    assert served.run.name == run.name


def test_every_link_of_the_admin_pages_works(served):
    admin, _ = log_in(served, "/console")
    to_visit, seen = ["/console"], {"/logout"}
    while to_visit:
        if (path := to_visit.pop()) not in seen:
            seen.add(path)
            response = admin.get(served.url + path)
            assert response.ok, path
            if "html" in response.headers["content-type"]:
                to_visit += re.findall(r'<a [^>]*href="(/[^"]*)"', response.text)
    assert {"/ExportIndex", f"/SessionPayments/{served.run.session_code}"} < seen


def test_a_plain_prodserver_is_closed_by_default(tmp_path):
    source, port = Path(__file__).parents[2] / "otree_project", free_port()
    project = shutil.copytree(source, tmp_path / "project", ignore=shutil.ignore_patterns("db.*", "server"))
    site = Site(f"http://127.0.0.1:{port}", project)
    with running(f"otree prodserver 127.0.0.1:{port}", project):
        await_server(site.url)
        for path in ("/", "/demo", "/sessions", "/ExportWide", "/console"):
            assert "/login" in http().get(site.url + path).url, path
        assert http().get(f"{site.url}/api/export_wide").status_code == 403
        assert http().post(f"{site.url}/ltflab/turns", json={}).status_code == 403
        assert log_in(site, "/sessions")[1].url.endswith("/demo")
    log = (project / "output.log").read_text()
    assert str(site.data.secrets_file) in log
    assert not any(secret in log for secret in site.secrets.values())
