//! A bar with the time left, or a log line now and then where there is no terminal; and stopping on a signal.

use std::{
    sync::{
        Arc, Mutex, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::terminal::{SCREEN, print_error};
use crate::{Error, Progress, Result};

const STEPS: f64 = 1e4;
const LOG_EVERY: Duration = Duration::from_secs(15);
/// How long a fit inside a dependency, which cannot be told to stop, may delay the exit.
const GRACE: Duration = Duration::from_secs(2);

pub(super) fn reporter() -> Box<dyn Fn(Progress) + Send + Sync> {
    let bar = OnceLock::new();
    let last_logged = Mutex::new(Instant::now());
    Box::new(move |Progress { ended, failed, total, share }| {
        let bar = bar.get_or_init(new_bar);
        let mut message = format!("{ended}/{total} cells");
        if failed > 0 {
            message += &format!(", {failed} failed");
        }
        if let Ok(left) = Duration::try_from_secs_f64(bar.elapsed().as_secs_f64() * (1.0 - share) / share) {
            message += &format!(", about {} left", HumanDuration(left));
        }
        if bar.is_hidden()
            && let Ok(mut last_logged) = last_logged.lock()
            && last_logged.elapsed() > LOG_EVERY
        {
            *last_logged = Instant::now();
            tracing::info!("{message}");
        }
        bar.set_message(message);
        bar.set_position((share * STEPS) as u64);
        if ended == total {
            bar.finish_and_clear();
        }
    })
}

fn new_bar() -> ProgressBar {
    if !tracing::enabled!(tracing::Level::INFO) {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{elapsed_precise} {bar:30} {wide_msg}").expect("a valid template");
    let bar = SCREEN.add(ProgressBar::new(STEPS as u64).with_style(style).with_finish(ProgressFinish::AndClear));
    bar.enable_steady_tick(Duration::from_millis(250));
    bar
}

/// A flag that Ctrl-C and SIGTERM set. If the work has not stopped soon after, the process exits: the store
/// survives that.
pub(super) fn stop_on_signal() -> Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]).map_err(Error::failed)?;
    let flag = stop.clone();
    thread::spawn(move || {
        signals.forever().next();
        flag.store(true, Ordering::Relaxed);
        thread::sleep(GRACE);
        print_error(&Error::Interrupted);
        // Not `process::exit`: libtorch's destructors must not run under threads that are still using it.
        signal_hook::low_level::exit(1);
    });
    Ok(stop)
}
