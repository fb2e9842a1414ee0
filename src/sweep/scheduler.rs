//! Running jobs on a thread pool, within a memory budget and a number of GPUs.
//!
//! A job starts when its memory and a card are free, and spawns follow-up work. Those go first, newest first, so
//! that what is in memory is finished before more is begun. Idle threads help inside other threads' methods.

use std::{
    collections::VecDeque,
    sync::{Arc, Condvar, Mutex, MutexGuard},
    time::Duration,
};

use crate::{
    method::Device,
    pipeline::{Executor, Work},
};

/// How far past a job that has to wait the scheduler looks for one that need not.
const LOOK_AHEAD: usize = 256;

/// Is given the card that the job has to itself, or the CPU.
type Start<'a> = Box<dyn FnOnce(Device, &dyn Executor<'a>) + Send + 'a>;

pub(super) struct QueuedJob<'a> {
    pub bytes: f64,
    pub wants_card: bool,
    pub start: Start<'a>,
}

/// Work that may run.
struct Admitted<'a> {
    work: Work<'a>,
    /// The bytes of its job, which are free again when the last holder ends.
    memory: Arc<f64>,
    /// The card that it holds. Follow-ups have none.
    device: Device,
}

struct State<'a> {
    jobs: VecDeque<QueuedJob<'a>>,
    follow_ups: Vec<Admitted<'a>>,
    free_bytes: f64,
    free_cards: Vec<Device>,
    has_cards: bool,
    running: usize,
}

struct Scheduler<'a> {
    state: Mutex<State<'a>>,
    changed: Condvar,
}

/// A running job's way to add work.
struct Spawner<'s, 'a> {
    scheduler: &'s Scheduler<'a>,
    memory: Arc<f64>,
}

impl<'a> Executor<'a> for Spawner<'_, 'a> {
    fn spawn(&self, work: Work<'a>) {
        self.scheduler.lock().follow_ups.push(Admitted { work, memory: self.memory.clone(), device: Device::Cpu });
        self.scheduler.changed.notify_one();
    }
}

/// Runs `jobs`, in order as far as resources allow, on every thread of the current pool. A job that is larger than
/// `memory` runs alone.
pub(super) fn run_all(jobs: VecDeque<QueuedJob>, memory: f64, cards: &[Device]) {
    let (free_cards, has_cards) = (cards.to_vec(), !cards.is_empty());
    let state = State { jobs, follow_ups: Vec::new(), free_bytes: memory, free_cards, has_cards, running: 0 };
    let scheduler = Scheduler { state: Mutex::new(state), changed: Condvar::new() };
    rayon::broadcast(|_| scheduler.work());
}

impl<'a> Scheduler<'a> {
    fn lock(&self) -> MutexGuard<'_, State<'a>> {
        self.state.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    fn work(&self) {
        loop {
            let mut state = self.lock();
            if let Some(Admitted { work, memory, device }) = state.next() {
                state.running += 1;
                drop(state);
                let spawner = Spawner { scheduler: self, memory };
                let ended = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(&spawner)));
                self.lock().release(spawner.memory, device);
                self.changed.notify_all();
                ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            } else if state.running == 0 {
                return;
            } else {
                drop(state);
                if rayon::yield_now() != Some(rayon::Yield::Executed) {
                    drop(self.changed.wait_timeout(self.lock(), Duration::from_micros(200)));
                }
            }
        }
    }
}

impl<'a> State<'a> {
    fn next(&mut self) -> Option<Admitted<'a>> {
        // A free card comes before follow-ups, so that it trains while the other threads classify.
        if !self.free_cards.is_empty()
            && let Some(index) = self.startable(|job| job.wants_card)
            && let Some(card) = self.free_cards.pop()
        {
            return self.admit(index, card);
        }
        if let Some(follow_up) = self.follow_ups.pop() {
            return Some(follow_up);
        }
        let index = self.startable(|job| !job.wants_card || !self.has_cards)?;
        self.admit(index, Device::Cpu)
    }

    fn admit(&mut self, index: usize, device: Device) -> Option<Admitted<'a>> {
        let QueuedJob { bytes, start, .. } = self.jobs.remove(index)?;
        self.free_bytes -= bytes;
        Some(Admitted { work: Box::new(move |executor| start(device, executor)), memory: Arc::new(bytes), device })
    }

    /// The first `wanted` job, if its memory is free. Nothing overtakes a job that waits for memory: it would starve.
    fn startable(&self, wanted: impl Fn(&QueuedJob) -> bool) -> Option<usize> {
        let index = self.jobs.iter().take(LOOK_AHEAD).position(wanted)?;
        let is_idle = self.running == 0 && self.follow_ups.is_empty();
        (is_idle || self.jobs[index].bytes <= self.free_bytes).then_some(index)
    }

    fn release(&mut self, memory: Arc<f64>, device: Device) {
        self.running -= 1;
        self.free_bytes += Arc::into_inner(memory).unwrap_or(0.0);
        if device != Device::Cpu {
            self.free_cards.push(device);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs a job per `(bytes, wants a card)` on 4 threads, and logs `(job, device, has started)`. Each job ends
    /// in a follow-up.
    fn events(
        jobs: &[(f64, bool)],
        memory: f64,
        cards: &[Device],
        end_in_follow_up: bool,
    ) -> Vec<(usize, Device, bool)> {
        let log = Mutex::new(Vec::new());
        let pending = jobs.iter().enumerate().map(|(index, &(bytes, wants_card))| {
            let log = &log;
            let start: Start = Box::new(move |device, executor| {
                log.lock().unwrap().push((index, device, true));
                let end = move || {
                    std::thread::sleep(Duration::from_millis(2));
                    log.lock().unwrap().push((index, device, false));
                };
                if end_in_follow_up { executor.spawn(Box::new(move |_| end())) } else { end() }
            });
            QueuedJob { bytes, wants_card, start }
        });
        let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
        let pending = pending.collect();
        pool.install(|| run_all(pending, memory, cards));
        let events = log.into_inner().unwrap();
        assert_eq!(events.len(), 2 * jobs.len());
        events
    }

    #[test]
    fn jobs_and_their_follow_ups_keep_within_memory_and_a_huge_one_runs_alone() {
        let jobs = [4.0, 4.0, 4.0, 50.0, 4.0, 6.0, 1.0].map(|bytes| (bytes, false));
        let mut used = 0.0;
        for (job, _, has_started) in events(&jobs, 10.0, &[], true) {
            used += if has_started { jobs[job].0 } else { -jobs[job].0 };
            assert!(used <= 10.0 || used == 50.0, "{used} bytes in use");
        }
    }

    #[test]
    fn a_card_serves_one_job_at_a_time_and_only_jobs_that_want_it() {
        let jobs: Vec<_> = (0..12).map(|index| (0.0, index % 3 > 0)).collect();
        let mut busy = Vec::new();
        for (job, device, has_started) in events(&jobs, 1.0, &[Device::Cuda(0), Device::Cuda(1)], false) {
            assert_eq!(device != Device::Cpu, jobs[job].1);
            assert!(device == Device::Cpu || busy.contains(&device) != has_started);
            busy.retain(|&card| card != device);
            busy.extend(has_started.then_some(device));
        }
    }
}
