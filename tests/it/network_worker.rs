//! Networks that train in a process of their own.

use std::{
    fs,
    os::unix::{fs::PermissionsExt, process::CommandExt},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::support::*;

const VARIABLE: &str = "EVENKEEL_NETWORK_WORKER";
/// A training that never ends by itself, and a short one after it.
const ENDLESS: &str = "{datasets: [iris0], protocol: {folds: 2}, classifiers: [tree], \
                       samplers: [gan: {steps: 100000000}, vae: {steps: 5}, smote]}";

/// `run spec.yaml` on one thread, with a shell script of these `lines` as the worker.
fn run_with_script(lab: &Lab, lines: &str) -> Command {
    lab.write("worker.sh", format!("#!/bin/sh\n{lines}\n"));
    fs::set_permissions(lab.path("worker.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = lab.command("run spec.yaml --out out --device cpu -j 1");
    command.env(VARIABLE, "./worker.sh");
    command
}

/// Like the real worker, but it leaves its process id in `pids`, and prints on both outputs.
fn run_with_noisy_worker(lab: &Lab) -> Command {
    run_with_script(lab, &format!("echo $$ >>pids; printf stray; echo last words >&2; exec '{PROGRAM}' \"$@\""))
}

fn wait_until(what: &str, is_true: impl Fn() -> bool) {
    let started = Instant::now();
    while !is_true() {
        assert!(started.elapsed() < Duration::from_secs(60), "waited in vain until {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

/// The fields of `/proc/PID/stat` from the state on, if the process is running.
fn stat(pid: i32) -> Option<Vec<String>> {
    let text = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let fields: Vec<String> = text.rsplit_once(") ")?.1.split(' ').map(str::to_owned).collect();
    (fields[0] != "Z").then_some(fields)
}

/// Starts the endless sweep, and returns it with its worker's id once that is training.
fn start_training(lab: &Lab) -> (Child, i32) {
    const USER_TICKS: usize = 11;
    let mut command = run_with_noisy_worker(lab);
    let parent = command.process_group(0).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("a worker starts", || fs::read_to_string(lab.path("pids")).is_ok_and(|pids| pids.ends_with('\n')));
    let worker = lab.read("pids").trim().parse().unwrap();
    wait_until("it trains", || stat(worker).unwrap()[USER_TICKS].parse::<u64>().unwrap() > 100);
    (parent, worker)
}

#[test]
fn one_reused_worker_gives_the_same_results_as_this_process() {
    let lab = Lab::with_spec(
        "{datasets: [glass0], protocol: {folds: 3}, classifiers: [logistic], samplers: [bidc1, elm_ae: {c: inf}, \
         bidc2: {steps: 20}, ac_gan: {steps: 20}, mfc_gan: {steps: 20}, wgan_gp: {steps: 20}, vae: {steps: 20}]}",
    );
    Output::of(&mut run_with_noisy_worker(&lab)).expect(0, &[]);
    assert_eq!(lab.results("out"), lab.run("here", "--device cpu"));
    assert_eq!(lab.read("pids").lines().count(), 1);
}

#[test]
fn a_killed_worker_costs_only_its_cells() {
    let lab = Lab::with_spec(ENDLESS);
    let (mut parent, worker) = start_training(&lab);
    kill_process(Pid::from_raw(worker).unwrap(), Signal::KILL).unwrap();
    assert_eq!(parent.wait().unwrap().code(), Some(1));
    let rows = lab.results("out");
    assert_eq!(rows.len(), 6);
    for row in rows {
        let is_lost = row["sampler"].starts_with("gan");
        assert_eq!(row["f1"].is_empty(), is_lost, "{row:?}");
        assert_eq!(row["note"].contains("SIGKILL); last words"), is_lost, "{row:?}");
    }
}

#[test]
fn a_worker_over_the_time_limit_is_replaced() {
    let lab = Lab::with_spec(&ENDLESS.replace("{datasets", "{time_limit: 3, datasets"));
    Output::of(&mut run_with_noisy_worker(&lab)).expect(1, &[]);
    for row in lab.results("out") {
        assert_eq!(row["note"].contains("over the time limit"), row["sampler"].starts_with("gan"), "{row:?}");
    }
    assert_eq!(lab.read("pids").lines().count(), 2);
}

#[test]
fn ctrl_c_fails_no_cell() {
    let lab = Lab::with_spec(ENDLESS);
    let (mut parent, worker) = start_training(&lab);
    kill_process_group(Pid::from_child(&parent), Signal::INT).unwrap();
    parent.wait().unwrap();
    wait_until("the worker ends", || stat(worker).is_none());
    let status: serde_json::Value = serde_json::from_str(&lab.evenkeel("status out --json").stdout).unwrap();
    assert_eq!(status["failed"], 0, "{status}");
}

#[test]
fn a_worker_ends_with_its_parent_in_the_middle_of_a_training() {
    let lab = Lab::with_spec(ENDLESS);
    let (mut parent, worker) = start_training(&lab);
    parent.kill().unwrap();
    parent.wait().unwrap();
    wait_until("the worker ends", || stat(worker).is_none());
}

#[test]
fn a_worker_that_is_missing_or_of_another_build_is_refused() {
    let lab = Lab::with_spec(ENDLESS);
    let mut command = run_with_script(&lab, "echo evenkeel network worker 0.0.1+abc; exec cat");
    Output::of(&mut command).expect(2, &["worker.sh is evenkeel 0.0.1+abc", "same sources"]);
    Output::of(command.env(VARIABLE, "./absent")).expect(2, &["absent did not start", "No such file"]);
}

#[test]
fn a_worker_that_cannot_load_libtorch_gives_the_loader_s_message() {
    // The choice of worker is process-wide, so the test runs again in a process of its own.
    if std::env::var_os(VARIABLE).is_none() {
        let mut alone = Command::new(std::env::current_exe().unwrap());
        alone.arg("a_worker_that_cannot_load_libtorch").env(VARIABLE, PROGRAM);
        Output::of(&mut alone).expect(0, &["1 passed"]);
        return;
    }
    let lab = Lab::with_spec(ENDLESS);
    lab.write("lib/libtorch_cpu.so", "");
    evenkeel::train_networks_in_with_env(PROGRAM.into(), vec![("LD_LIBRARY_PATH".into(), lab.path("lib").into())]);
    let spec = evenkeel::Spec::from_yaml(ENDLESS, &evenkeel::Registry::default()).unwrap();
    let Err(evenkeel::Error::Input(message)) = evenkeel::run(&spec, &lab.path("out"), &Default::default()) else {
        panic!("the run was not refused");
    };
    assert!(message.contains("error while loading shared libraries"), "{message}");
    assert!(message.contains("libtorch_cpu.so"), "{message}");
}

#[test]
fn the_version_of_libtorch_is_that_of_the_library_that_was_loaded() {
    let lab = Lab::with_spec("{datasets: [iris0], samplers: [none], classifiers: [majority]}");
    let recorded = |out: &str| {
        let manifest: serde_json::Value = serde_json::from_str(&lab.read(&format!("{out}/manifest.json"))).unwrap();
        manifest["libtorch"].as_str().unwrap().to_owned()
    };
    lab.run("real", "");
    if let Some(folder) = option_env!("LIBTORCH") {
        let header = fs::read_to_string(format!("{folder}/include/torch/headeronly/version.h")).unwrap();
        assert!(header.contains(&format!("\"{}\"", recorded("real"))));
    }

    lab.write("other.c", "unsigned long long aoti_torch_abi_version(void) { return 0x0307010000000000; }");
    let mut compile = Command::new("cc");
    compile.args(["-shared", "-fPIC", "-o", "other.so", "other.c"]).current_dir(lab.path(""));
    Output::of(&mut compile).expect(0, &[]);
    Output::of(&mut run_with_script(&lab, &format!("LD_PRELOAD=./other.so exec '{PROGRAM}' \"$@\""))).expect(0, &[]);
    assert_eq!(recorded("out"), "3.7.1");
}
