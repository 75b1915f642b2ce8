"""What happens once, when oTree first asks for one of our apps. The order matters."""

from importlib import import_module

from otree_project.internals import app_names, inventory, workarounds

inventory.refuse_unknown_otree()
app_names.name_apps_by_folder()
workarounds.lock_admin_actions()
workarounds.keep_vanished_browsers_out_of_the_log()
workarounds.store_payoffs_with_their_page()
workarounds.unlock_before_timeout_requests()

import_module("otree_project.market")  # first, because everything else imports its models
import_module("otree_project.web.gateway").install()
import_module("otree_project.console.reports").install()
import_module("otree_project.console.login").install()
