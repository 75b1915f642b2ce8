"""Which of oTree's own pages, sockets and REST calls this server offers. All others are closed.

Those left out could destroy a session (Delete, Close this room), do not reach our markets (the advance
button, Edit) or would make a second session beside a hosted study.
"""

from pathlib import Path

from starlette.responses import RedirectResponse
from starlette.types import Receive, Scope, Send

from otree_project.console.login import home
from otree_project.internals import admin
from otree_project.internals.pages import render
from otree_project.serving import is_hosted

FOR_PARTICIPANTS = """InitializeParticipant OutOfRangeNotification
    DetectAutoAdvance LiveConsumer TrialConsumer WSChat Favicon"""
FOR_THE_EXPERIMENTER = """Login SessionData SessionDataAjax SessionPayments AdminReport ExportIndex
    WSExportData ExportWideLogin ExportPageTimesLogin ExportChatLogin"""
FOR_PROGRAMS = """RESTOTreeVersion RESTGetSessionInfo RESTSessionVars RESTParticipantVars ExportWide ExportApp
    ExportAppCustom ExportPageTimes ExportChat"""
UNDER_OTREES_OWN_COMMANDS = """DemoIndex CreateDemoSession WSCreateDemoSession CreateSession WSCreateSession
    Sessions RESTSessions RESTSessionConfigs ToggleArchivedSessions SessionStartLinks SessionSplitScreen
    SessionDemoGridView SessionDescription SessionMonitor SessionMonitorAskForPresenceIcons WSSessionMonitor
    ServerCheck SaveDB"""


def close_other_pages() -> None:
    offered = [FOR_PARTICIPANTS, FOR_THE_EXPERIMENTER, FOR_PROGRAMS]
    if is_hosted():
        admin.prefer_templates(Path(__file__).with_name("menus"))
    else:
        offered.append(UNDER_OTREES_OWN_COMMANDS)
    admin.close_views(" ".join(offered).split(), _refuse)


async def _refuse(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "websocket":
        await send({"type": "websocket.close"})
    elif scope["path"] in ("/", "/demo"):
        await RedirectResponse(home(), 302)(scope, receive, send)
    else:
        response = render("console/NotOffered.html", {"home": home()})
        response.status_code = 403
        await response(scope, receive, send)
