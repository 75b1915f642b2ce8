"""The attributes of oTree that this folder reads or replaces. What it imports by name, Python checks."""

from pkgutil import resolve_name

from otree import __version__

RELIED_ON = {
    "otree.api:Page": """_record_page_completion_time _template_type dispatch get_template_name
        instantiate_without_request""",
    "otree.channels.consumers:BaseCreateSession": "lock",
    "otree.channels.utils:channel_layer": "_subs sync_send",
    "otree.database": "IN_MEMORY engine sqlite_disk_conn",
    "otree.database:AnyModel": "get_folder_name objects_get",
    "otree.database:db": "_db commit",
    "otree.common2": "make_page_completion_row",
    "otree.export": "sanitize_for_csv",
    "otree.middleware": "CommitTransactionMiddleware PerfMiddleware SessionMiddleware lock2",
    "otree.models:Participant": """_current_app_name _current_page_name _index_in_pages
        _last_page_timestamp _max_page_index _round_number _session_code id_in_session visited""",
    "otree.models:Session": "_anonymous_code pp_set",
    "otree.tasks": "get post",
    "otree.views.abstract": "get_app_label_from_import_path",
    "otree.views.admin": "mk_participant_code_urls SessionPayments",
    "otree.views.admin:Login": "form_valid",
    "otree.templating.loader:ibis_loader": "dirs load",
    "otree.api:BasePlayer": "_payoff payoff",
}


def refuse_unknown_otree() -> None:
    """Replacing an attribute that is gone would fail in silence, and reading one only during a session."""
    missing = [
        f"{owner}.{name}"
        for owner, names in RELIED_ON.items()
        for name in names.split()
        if not hasattr(resolve_name(owner), name)
    ]
    if missing:
        raise SystemExit(
            f"oTree {__version__} lacks {', '.join(missing)}, which ltflab needs. Reinstall ltflab to get "
            "the version of oTree that it was made for."
        )
