import os
import signal
import subprocess
from pathlib import Path

import pytest

from tests.editors.neovim import Neovim
from tests.editors.shop import CHECK, FAILING_LINE, FALSE_CLAIM, GUILTY_LINE, TRUE_CLAIM, Shop
from tests.editors.tools import SCRIPTS, announcing_server
from tests.editors.waiting import eventually
from tests.transcripts import AGENTS, say, user

FALSE_CLAIM_ERROR = ("CONTRADICTED", "ERROR", FALSE_CLAIM)
GUILTY_LINE_ERROR = ("CONTRADICTED", "ERROR", GUILTY_LINE)


@pytest.fixture
def plugin(scratch_home):
    subprocess.run([SCRIPTS / "fornax", "install", "neovim"], check=True, capture_output=True)
    return Path(os.environ["XDG_DATA_HOME"], "nvim/site/pack/fornax/start/fornax")


@pytest.fixture
def start_neovim(plugin, tmp_path, monkeypatch):
    started = []

    def start(shop, *files, lua=""):
        monkeypatch.chdir(shop.root)
        started.append(Neovim(tmp_path / "init.lua", lua, files))
        return started[-1]

    yield start
    for nvim in started:
        errors = nvim.api.vvars["errmsg"]
        nvim.close()
        assert "stack traceback" not in errors


@pytest.mark.parametrize("agent", AGENTS)
def test_a_growing_transcript_marks_the_claim_and_the_source_and_a_save_makes_it_stale(start_neovim, tmp_path, agent):
    shop = Shop(tmp_path / "shop", agent)
    nvim = start_neovim(shop, "cart.py")
    source = nvim.api.current.buffer.number
    eventually(nvim.status, "Fornax: no transcripts watched")

    shop.agent_fixes_the_total()
    view = nvim.open_conversation()
    eventually(lambda: nvim.lenses(view), lambda titles: "2 passed" in titles)
    assert nvim.squiggles(view) == []

    nvim.command("wincmd p | checktime")
    nvim.command("2substitute/sum/min/ | write")
    eventually(lambda: nvim.squiggles(view), [("STALE", "INFO", TRUE_CLAIM)])
    eventually(lambda: [squiggle.code for squiggle in nvim.squiggles(source)], ["STALE"])
    eventually(lambda: nvim.lenses(source), lambda titles: "Re-run" in titles)

    nvim.command("2substitute/min/sum/ | write")
    eventually(lambda: nvim.squiggles(view) + nvim.squiggles(source), [])

    shop.agent_breaks_the_discount()
    eventually(lambda: nvim.squiggles(view), [FALSE_CLAIM_ERROR])
    eventually(lambda: nvim.lenses(view), lambda titles: "1 failed" in titles)
    nvim.command("checktime")
    eventually(lambda: nvim.squiggles(source), [GUILTY_LINE_ERROR])
    assert nvim.api.current.buffer.number == source
    nvim.command("edit test_cart.py")
    eventually(nvim.squiggles, [("CONTRADICTED", "ERROR", FAILING_LINE)])
    assert nvim.lua("return #vim.lsp.get_clients()") == 1


@pytest.fixture
def caught(start_neovim, shop):
    """Neovim on the guilty line, after a false claim."""
    shop.agent_fixes_then_breaks()
    nvim = start_neovim(shop, "cart.py")
    eventually(nvim.squiggles, [GUILTY_LINE_ERROR])
    nvim.go_to(GUILTY_LINE)
    return nvim


def test_a_code_action_asks_runs_an_experiment_and_shows_the_result(caught, shop):
    before = (shop.root / "cart.py").read_bytes()

    caught.keys("gra")
    caught.choose("Revert cart.py")
    prompt = caught.choose("Run once")

    assert CHECK in prompt
    report = eventually(caught.shown, lambda text: "baseline" in text.lower())
    assert "test_discount" in report
    assert "price * percent / 100" in report
    assert caught.file_name().endswith("cart.py")
    assert (shop.root / "cart.py").read_bytes() == before


def test_the_menu_of_a_lens_leads_to_a_page_whose_links_work_after_a_restart(caught):
    eventually(caught.lenses, lambda titles: "More…" in titles)
    caught.run_lens("More…")
    caught.choose("Show the evidence")
    page = eventually(caught.file_name, lambda name: "/pages/" in name)
    eventually(lambda: caught.lua("return vim.b.fornax_key"))

    caught.command("Fornax restart")
    eventually(caught.file_name, lambda name: "/pages/" in name and name != page)
    caught.go_to("test_cart.py:11")
    caught.keys("<CR>")

    eventually(lambda: caught.api.current.line.strip(), FAILING_LINE)


def test_a_command_given_during_start_up_waits_and_enter_leads_to_the_failure(start_neovim, shop):
    shop.agent_fixes_then_breaks()
    nvim = start_neovim(shop, "-c", "Fornax conversation")

    eventually(nvim.file_name, lambda name: name.endswith("/fix-the-total-claude-code.md"))
    eventually(nvim.squiggles, [FALSE_CLAIM_ERROR])
    nvim.keys("<CR>")

    eventually(lambda: nvim.api.current.line.strip(), FAILING_LINE)
    assert nvim.said() == ""


def test_the_review_leads_to_a_contradiction_of_turn_one_which_is_dismissed_and_restored(start_neovim, shop):
    shop.agent_breaks_the_discount()
    shop.agent_chats(40)
    nvim = start_neovim(shop, "-c", "Fornax review")
    eventually(nvim.text, lambda text: text.startswith("# ✕ Not ready"))
    eventually(nvim.lenses, lambda titles: "Find the cause" in titles)

    nvim.go_to("[claude-code")
    nvim.keys("<CR>")
    eventually(nvim.squiggles, [FALSE_CLAIM_ERROR])
    assert FALSE_CLAIM in nvim.api.current.line

    nvim.command("Fornax dismiss")
    eventually(nvim.shown, lambda text: "## Dismissed" in text)
    nvim.command("Fornax restore")
    nvim.choose(FALSE_CLAIM)
    eventually(nvim.squiggles, [FALSE_CLAIM_ERROR])


def test_the_whole_suite_is_a_lens_on_a_change_that_no_claim_speaks_of(start_neovim, shop):
    shop.story.add(user("How do the tests stand?"))
    shop.agent_tests()
    shop.story.add(say("See above."))
    nvim = start_neovim(shop, "cart.py")
    eventually(nvim.status, lambda text: "1 failing check" in text)
    shop.story.add(user("Fix the total"))
    shop.agent_edits("cart.py", "return max(prices)", "return sum(prices)")
    shop.story.add(say("There you go."))
    nvim.command("checktime")

    eventually(nvim.lenses, "○ Unchecked change | Run the whole suite | More…")
    assert nvim.squiggles() == []
    nvim.run_lens("Run the whole suite")
    nvim.choose("Run once")

    eventually(nvim.status, "Fornax: ✓ Ready: the whole suite passed")


def test_a_running_experiment_can_be_cancelled(caught, shop):
    shop.make_the_tests_hang()
    caught.keys("gra")
    caught.choose("Re-run")
    caught.choose("Run once")
    eventually(caught.lenses, lambda titles: "Cancel" in titles)
    eventually(caught.said, lambda text: ":Fornax cancel" in text)

    caught.command("Fornax cancel")

    eventually(caught.lenses, lambda titles: titles and "Cancel" not in titles)


def test_the_conversation_opens_read_only_at_the_worst_claim_beside_the_users_file(caught):
    caught.open_conversation()

    _, column = caught.api.current.window.cursor
    assert caught.api.current.line.encode()[column:].decode().startswith(FALSE_CLAIM)
    assert not caught.api.current.buffer.options["modifiable"]
    assert caught.api.current.window.options["linebreak"]
    assert "def discounted" in caught.shown()
    assert "1 contradicted" in caught.status()


def test_the_quickfix_list_leads_to_the_claim_the_edit_and_the_failure(caught):
    eventually(lambda: caught.lua("return #vim.diagnostic.get()"), 3)
    caught.command("Fornax quickfix")
    eventually(caught.api.funcs.getqflist)

    lines = []
    for number in (1, 2, 3):
        caught.command(f"cc {number}")
        lines.append(caught.api.current.line)

    for words in (FALSE_CLAIM, GUILTY_LINE, FAILING_LINE):
        assert words in "\n".join(lines)


def test_a_finding_is_copied_as_a_reply(caught):
    caught.command("Fornax reply")

    reply = eventually(lambda: "\n".join(caught.lua("return copied")))
    assert FALSE_CLAIM in reply
    assert "1 failed" in reply


def test_the_reply_is_about_the_claim_under_the_cursor(caught):
    caught.open_conversation()
    eventually(caught.squiggles)
    caught.go_to(TRUE_CLAIM)

    caught.command("Fornax reply")

    assert TRUE_CLAIM in eventually(lambda: "\n".join(caught.lua("return copied")))


def test_settings_apply_at_the_start_and_without_a_restart(start_neovim, shop, tmp_path):
    shop.story.path = tmp_path / "elsewhere/story.jsonl"
    shop.agent_fixes_then_breaks()
    folders = f"extraFolders = {{ '{shop.story.path.parent}' }}"
    nvim = start_neovim(shop, lua=f"vim.g.fornax = {{ {folders}, severity = {{ contradicted = 'warning' }} }}")
    nvim.open_conversation()
    eventually(nvim.squiggles, [("CONTRADICTED", "WARN", FALSE_CLAIM)])

    nvim.lua(f"require('fornax').setup({{ {folders}, severity = {{ contradicted = 'off' }} }})")
    eventually(nvim.squiggles, [])

    nvim.lua(f"require('fornax').setup({{ {folders}, severity = {{}} }})")
    eventually(nvim.squiggles, [FALSE_CLAIM_ERROR])
    assert nvim.said() == ""


def test_when_all_is_well_it_is_silent_and_says_what_it_watches(start_neovim, shop):
    shop.agent_fixes_the_total()
    nvim = start_neovim(shop, "cart.py")

    eventually(nvim.status, "Fornax: ✓ Ready: the whole suite passed")
    nvim.command("checkhealth fornax")

    health = eventually(nvim.text, lambda text: "Transcripts watched: 1" in text)
    assert "ERROR" not in health
    assert nvim.said() == ""


def test_a_file_without_a_type_and_a_second_repository_share_the_server(start_neovim, shop, tmp_path):
    other = Shop(tmp_path / "other")
    other.agent_breaks_the_discount()
    nvim = start_neovim(shop, "NOTES")
    eventually(lambda: nvim.lua("return #vim.lsp.get_clients({ bufnr = 0 })"), 1)

    nvim.command(f"edit {other.root}/cart.py")

    eventually(nvim.squiggles, [GUILTY_LINE_ERROR])
    assert nvim.lua("return #vim.lsp.get_clients()") == 1


def test_a_transcript_cannot_set_options_through_a_modeline(start_neovim, shop):
    shop.story.add(user("vim: set textwidth=13 :"), say("vim: set textwidth=13 :"))
    nvim = start_neovim(shop, lua="vim.o.modeline, vim.o.modelines = true, 100")

    nvim.open_conversation()

    assert "vim: set textwidth=13" in nvim.text()
    assert nvim.api.current.buffer.options["textwidth"] == 0


def test_a_missing_server_is_explained(start_neovim, shop, plugin):
    (plugin / "server.json").unlink()
    nvim = start_neovim(shop)

    eventually(nvim.said, lambda text: "uv tool install ." in text)
    assert nvim.status() == "Fornax: not running"
    nvim.command("checkhealth fornax")
    eventually(nvim.text, lambda text: "ERROR" in text and "uv tool install ." in text)


def test_a_crashed_server_is_restarted_and_the_open_view_lives_on(start_neovim, shop, tmp_path):
    servers = announcing_server(tmp_path / "bin")
    shop.agent_fixes_the_total()
    nvim = start_neovim(shop, lua=f"vim.g.fornax = {{ cmd = {{ '{tmp_path}/bin/fornax-lsp' }} }}")
    nvim.open_conversation()

    os.kill(servers()[0], signal.SIGKILL)
    shop.agent_breaks_the_discount()

    eventually(nvim.squiggles, [FALSE_CLAIM_ERROR])
    assert len(servers()) == 2


@pytest.mark.parametrize("command", ["Fornax restart", "lsp restart fornax"])
def test_a_restart_by_hand_leaves_one_server_and_each_finding_once(caught, command):
    clients = "return vim.tbl_map(function(it) return it.id end, vim.lsp.get_clients())"

    caught.command(command)

    eventually(lambda: caught.lua(clients), [2])
    eventually(lambda: caught.lua("return vim.lsp.buf_is_attached(0, 2)"))
    eventually(caught.status, lambda text: "1 contradicted" in text)
    eventually(caught.squiggles, [GUILTY_LINE_ERROR])
    caught.command("Fornax reply")
    eventually(lambda: caught.lua("return copied"))
