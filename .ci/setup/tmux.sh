# A real tmux, which re-wraps its rows on a resize as the tests' emulator does not.
conda_install tmux tmux
