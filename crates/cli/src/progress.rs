//! The progress bar. It is drawn only on a terminal.

use std::sync::LazyLock;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

static BAR: LazyLock<ProgressBar> = LazyLock::new(|| {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} files, {msg} shaders");
    ProgressBar::hidden().with_style(style.expect("the template is valid"))
});

pub fn show(files_done: usize, files: usize, shaders_done: usize) {
    if BAR.length().is_none() {
        BAR.set_length(files as u64);
        BAR.set_draw_target(ProgressDrawTarget::stderr());
    }
    BAR.set_message(shaders_done.to_string());
    BAR.set_position(files_done as u64);
}

/// Takes the bar off the screen while `print` runs.
pub fn above<T>(print: impl FnOnce() -> T) -> T {
    BAR.suspend(print)
}

pub fn finish() {
    BAR.finish_and_clear();
}
