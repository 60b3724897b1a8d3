"""Every tool whose output can be read."""

from fornax_verifiers.output import github, hook_runners
from fornax_verifiers.output.checkers import go as go_checkers
from fornax_verifiers.output.checkers import javascript as javascript_checkers
from fornax_verifiers.output.checkers import others as other_checkers
from fornax_verifiers.output.checkers import python as python_checkers
from fornax_verifiers.output.checkers import rust as rust_checkers
from fornax_verifiers.output.runners import (
    dotnet,
    elixir,
    go,
    javascript,
    jest,
    jvm,
    native,
    python,
    ruby_php,
    rust,
    tap,
    testthat,
)

READERS = (
    *python.READERS,
    *jest.READERS,
    *javascript.READERS,
    *rust.READERS,
    *go.READERS,
    *dotnet.READERS,
    *elixir.READERS,
    *tap.READERS,
    *jvm.READERS,
    *ruby_php.READERS,
    *native.READERS,
    *testthat.READERS,
    *hook_runners.READERS,
    *github.READERS,
    *python_checkers.READERS,
    *javascript_checkers.READERS,
    *rust_checkers.READERS,
    *go_checkers.READERS,
    *other_checkers.READERS,
)
