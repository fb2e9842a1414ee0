//! Working on Rust's threads, while the calling thread lets go of the GIL, passes on the log and listens for Ctrl-C.

use std::{
    collections::HashMap,
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, LazyLock, Mutex, MutexGuard, Once, PoisonError,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    time::Duration,
};

use pyo3::prelude::*;
use rayon::ThreadPool;

use crate::error::exception;

const TICK: Duration = Duration::from_millis(100);

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A pool that is kept, since starting threads takes longer than resampling a small array.
pub(crate) fn kept_pool(threads: Option<usize>) -> PyResult<&'static ThreadPool> {
    // By process too: a fork has none of its parent's threads.
    type Pools = HashMap<(u32, Option<usize>), &'static ThreadPool>;
    static POOLS: LazyLock<Mutex<Pools>> = LazyLock::new(Mutex::default);

    let (mut pools, key) = (lock(&POOLS), (std::process::id(), threads));
    if let Some(pool) = pools.get(&key) {
        return Ok(pool);
    }
    let pool = Box::leak(Box::new(evenkeel::thread_pool(threads).map_err(exception)?));
    pools.insert(key, pool);
    Ok(pool)
}

/// Does `work` in `pool`. It is given a flag that Ctrl-C sets.
pub(crate) fn interruptible<T: Send>(
    py: Python,
    pool: &ThreadPool,
    work: impl FnOnce(Arc<AtomicBool>) -> evenkeel::Result<T> + Send,
) -> PyResult<T> {
    with_ticks(py, pool, work, || Ok(()))
}

/// The same, with a call of `tick` now and then and at the end. An exception there stops the work too.
pub(crate) fn with_ticks<T: Send>(
    py: Python,
    pool: &ThreadPool,
    work: impl FnOnce(Arc<AtomicBool>) -> evenkeel::Result<T> + Send,
    mut tick: impl FnMut() -> PyResult<()>,
) -> PyResult<T> {
    start_logging();
    let stop = Arc::new(AtomicBool::new(false));
    let (sender, receiver) = mpsc::channel();
    let receiver = Mutex::new(receiver);
    pool.in_place_scope(|scope| {
        let flag = stop.clone();
        scope.spawn(move |_| {
            let result = catch_unwind(AssertUnwindSafe(|| work(flag)));
            let _ = sender.send(result.unwrap_or_else(|_| Err(evenkeel::Error::failed("internal error"))));
        });
        loop {
            let received = py.detach(|| lock(&receiver).recv_timeout(TICK));
            let is_working = matches!(received, Err(RecvTimeoutError::Timeout));
            if let Err(raised) = py.check_signals().and_then(|()| forward_log(py)).and_then(|()| tick()) {
                stop.store(true, Ordering::Relaxed);
                if is_working {
                    let _ = py.detach(|| lock(&receiver).recv());
                }
                return Err(raised);
            }
            if !is_working {
                return received.expect("the work sends its result").map_err(exception);
            }
        }
    })
}

/// The lines that Python has yet to be given. Each starts with its level.
static LOG: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct LogWriter;

impl io::Write for LogWriter {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        lock(&LOG).push(String::from_utf8_lossy(line).trim().to_owned());
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn start_logging() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let format = tracing_subscriber::fmt().without_time().with_target(false).with_max_level(tracing::Level::INFO);
        let _ = format.with_writer(|| LogWriter).try_init();
        // A panic becomes a failed cell or an exception.
        std::panic::set_hook(Box::new(|panic| tracing::info!("{panic}")));
    });
}

fn forward_log(py: Python) -> PyResult<()> {
    let lines = std::mem::take(&mut *lock(&LOG));
    for line in lines {
        let (level, message) = line.split_once(' ').unwrap_or_default();
        py.import("evenkeel._messages")?.call_method1(if level == "INFO" { "log" } else { "warn" }, (message,))?;
    }
    Ok(())
}
