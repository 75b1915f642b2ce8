"""oTree's settings. `ltflab serve` brings its own study; the configs here are for oTree's own commands."""

import os
import secrets
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

if "otree_project" not in sys.modules:
    # A copy of this folder runs its own code, not that of the installed package.
    _spec: Any = spec_from_file_location("otree_project", Path(__file__).with_name("__init__.py"))
    sys.modules["otree_project"] = module_from_spec(_spec)

from otree_project import passwords
from otree_project.database import stored
from otree_project.internals.app_names import alias_apps
from otree_project.presets import PRESETS
from otree_project.serving import LABELS_FILE, ROOM, STUDY_CONFIG, hosted_settings

alias_apps()
_hosted = hosted_settings()

# Apps that you add to this folder go after "intro" and before "payment".
_APP_SEQUENCE = ["intro", "market", "payment"]
PARTICIPANT_FIELDS = [*_hosted.participant_fields]
SESSION_FIELDS = [*_hosted.session_fields]

SESSION_CONFIG_DEFAULTS = _hosted.session_config | {
    "num_demo_participants": 6,
    "participation_fee": 0.0,
    "real_world_currency_per_point": 1.0,
}
_STUDY: dict[str, Any] = {"name": STUDY_CONFIG, "display_name": "Market experiment"}
SESSION_CONFIGS = [
    config | {"app_sequence": _hosted.around_market(_APP_SEQUENCE)}
    for config in ([_STUDY] if _hosted.periods else PRESETS)
]

ROOMS = [{"name": ROOM, "display_name": "Lab"}]
if Path(LABELS_FILE).exists():
    ROOMS[0]["participant_label_file"] = LABELS_FILE

LANGUAGE_CODE = _hosted.language
REAL_WORLD_CURRENCY_CODE = _hosted.currency
# A payoff is money. oTree's points are whole numbers, so the market keeps its own unrounded `points`.
USE_POINTS = False

_command = "".join(sys.argv[1:2]).replace("webandworkers", "prodserver")
if "prodserver" in _command:
    passwords.lock_server(passwords.FILE)
if "server" in _command:
    _url = os.environ.get("DATABASE_URL", "")
    stored.upgrade_before_start(_url if _url.startswith("postgres") else Path("db.sqlite3"))
AUTH_LEVEL = os.environ.get("OTREE_AUTH_LEVEL")
DEBUG = os.environ.get("OTREE_PRODUCTION", "") in ("", "0")
ADMIN_USERNAME = "admin"
ADMIN_PASSWORD = os.environ.get("OTREE_ADMIN_PASSWORD")
SECRET_KEY = os.environ.get("OTREE_SECRET_KEY") or secrets.token_urlsafe()

DEMO_PAGE_INTRO_HTML = (
    "Learning-to-forecast markets. A session's Report tab leads to its console. Seats of models and rules "
    "are played by <code>python -m ltflab.live.worker</code>, which <code>ltflab serve</code> starts itself."
)
