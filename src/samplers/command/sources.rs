//! The code that an outside program can be seen to use, found by reading it and not by running it.

use std::{
    collections::BTreeSet,
    env, fs,
    path::{Path, PathBuf},
};

use xxhash_rust::xxh3::{Xxh3, xxh3_128};

/// Other files that a script names are data or output, which can change while the program stays the same.
const CODE_EXTENSIONS: [&str; 18] = [
    "py", "r", "jl", "sh", "bash", "pl", "pm", "rb", "lua", "js", "mjs", "ts", "m", "awk", "java", "jar", "class", "so",
];
/// The system's own tools differ from node to node of a cluster, and are not the user's code.
const SYSTEM_FOLDERS: [&str; 5] = ["/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/lib"];
/// A file with no NUL among this many first bytes is text.
const SNIFFED_BYTES: usize = 1024;

/// The program that `name` stands for in `folder`, as a shell would find it.
pub(super) fn find_program(name: &str, folder: &Path) -> Option<PathBuf> {
    let places = if name.contains('/') { vec![PathBuf::new()] } else { search_path("PATH") };
    places.iter().map(|place| folder.join(place).join(name)).find(|path| path.is_file())
}

/// A hash of the files that the command line `words` names, and of the code that those name or import in turn.
/// It holds no paths, so a project can move.
pub(super) fn fingerprint(words: &[String], folder: &Path) -> String {
    let mut sources = Sources::new(folder);
    for word in words {
        sources.add(&folder.join(word));
        // As in `--config=mine.json`.
        if let Some((_, value)) = word.split_once('=') {
            sources.add(&folder.join(value));
        }
    }
    sources.follow(&words.join(" "), folder, true);
    sources.hash_all()
}

struct Sources<'a> {
    folder: &'a Path,
    seen: BTreeSet<PathBuf>,
    unread: Vec<PathBuf>,
    /// Where Python finds the user's modules, besides the folder of the script that imports them.
    module_folders: BTreeSet<PathBuf>,
    /// The `site-packages` of the interpreters that were named.
    package_folders: BTreeSet<PathBuf>,
}

impl<'a> Sources<'a> {
    fn new(folder: &'a Path) -> Self {
        let mut module_folders = BTreeSet::from([folder.to_owned()]);
        module_folders.extend(search_path("PYTHONPATH").iter().map(|path| folder.join(path)));
        Self { folder, seen: BTreeSet::new(), unread: Vec::new(), module_folders, package_folders: BTreeSet::new() }
    }

    fn hash_all(mut self) -> String {
        let mut hashes = Vec::new();
        while let Some(path) = self.unread.pop() {
            let Ok(bytes) = fs::read(&path) else { continue };
            hashes.push(xxh3_128(&bytes));
            // An installed package's own imports would reach most of the environment.
            let is_installed = self.package_folders.iter().any(|packages| path.starts_with(packages));
            if is_installed || !is_code(&path) || bytes.iter().take(SNIFFED_BYTES).any(|&byte| byte == 0) {
                continue;
            }
            let text = String::from_utf8_lossy(&bytes);
            self.follow(&text, path.parent().unwrap_or(self.folder), is_shell_script(&path, &text));
        }
        hashes.sort_unstable();
        let mut hasher = Xxh3::new();
        for hash in hashes {
            hasher.update(&hash.to_le_bytes());
        }
        format!("{:032x}", hasher.digest128())
    }

    fn add(&mut self, path: &Path) {
        let Ok(path) = path.canonicalize() else { return };
        let is_system = SYSTEM_FOLDERS.iter().any(|system| path.starts_with(system));
        if path.is_file() && !is_system && self.seen.insert(path.clone()) {
            self.unread.push(path);
        }
    }

    /// Adds the code that `text`, a script in the folder `beside`, names or imports.
    fn follow(&mut self, text: &str, beside: &Path, is_shell: bool) {
        for line in text.lines().map(str::trim) {
            let is_shebang = line.starts_with("#!");
            if line.starts_with('#') && !is_shebang {
                continue;
            }
            let separates = |c: char| !c.is_alphanumeric() && !"_-./+~".contains(c);
            let words: Vec<&str> = line.split(separates).filter(|word| !word.is_empty()).collect();
            for word in &words {
                // What is left of `"$(dirname "$0")/real.py"` starts with a slash.
                for path in [self.folder.join(word), beside.join(word.trim_start_matches('/'))] {
                    if is_code(&path) {
                        self.add(&path);
                    }
                }
                if (is_shell || is_shebang)
                    && let Some(program) = find_program(word, self.folder).filter(|program| is_code(program))
                {
                    self.note_interpreter(&program);
                    self.add(&program);
                }
            }
            for pair in words.windows(2).filter(|pair| pair[0] == "-m") {
                self.add_module(pair[1], beside);
            }
            for module in line.split(';').flat_map(imported_modules) {
                self.add_module(module, beside);
            }
        }
    }

    /// If `program` is a Python, learns where its packages are, those installed with `pip install -e` included.
    fn note_interpreter(&mut self, program: &Path) {
        let is_python = program.file_name().is_some_and(|name| name.to_string_lossy().starts_with("python"));
        let Some(prefix) = program.ancestors().nth(2).filter(|_| is_python) else { return };
        for packages in matching(prefix, "lib/python*/site-packages").flat_map(|path| path.canonicalize()) {
            for list in matching(&packages, "*.pth").flat_map(fs::read_to_string) {
                let folders = list.lines().filter(|line| !line.is_empty()).map(|line| packages.join(line));
                self.module_folders.extend(folders.filter(|folder| folder.is_dir()));
            }
            self.package_folders.insert(packages);
        }
    }

    /// Adds a Python module, or all the code of the package that it is in.
    fn add_module(&mut self, module: &str, beside: &Path) {
        let top = module.split('.').next().unwrap_or_default();
        if top.is_empty() || !top.chars().all(|c| c.is_alphanumeric() || c == '_') {
            return;
        }
        let mut places = vec![beside.to_owned()];
        places.extend(self.module_folders.iter().chain(&self.package_folders).cloned());
        for place in places {
            self.add(&place.join(format!("{top}.py")));
            for compiled in matching(&place, &format!("{top}.*so")) {
                self.add(&compiled);
            }
            let package = place.join(top);
            if package.is_dir() && self.seen.insert(package.clone()) {
                for file in matching(&package, "**/*.py").chain(matching(&package, "**/*.so")) {
                    self.add(&file);
                }
            }
        }
    }
}

/// The modules of a Python statement `import a, b as c` or `from a import b`.
fn imported_modules(statement: &str) -> Vec<&str> {
    let modules = match statement.trim().split_once(' ') {
        Some(("import", modules)) => modules.split(',').collect(),
        Some(("from", rest)) if rest.contains(" import") => vec![rest],
        _ => Vec::new(),
    };
    modules.into_iter().filter_map(|module: &str| module.split_whitespace().next()).collect()
}

fn is_code(path: &Path) -> bool {
    match path.extension() {
        Some(extension) if CODE_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) => true,
        _ => is_executable(path),
    }
}

#[cfg(unix)]
fn is_executable(path: &Path) -> bool {
    use std::{io::Read, os::unix::fs::PermissionsExt};

    if !path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.permissions().mode() & 0o111 != 0) {
        return false;
    }
    // Some file systems call every file executable.
    let mut start = [0; 4];
    fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && (start.starts_with(b"#!") || start == *b"\x7fELF")
}

#[cfg(not(unix))]
fn is_executable(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "exe")
}

fn is_shell_script(path: &Path, text: &str) -> bool {
    let first_line = text.lines().next().unwrap_or_default();
    path.extension().is_some_and(|extension| extension == "sh" || extension == "bash")
        || first_line.starts_with("#!") && first_line.split_whitespace().any(|word| word.ends_with("sh"))
}

fn search_path(variable: &str) -> Vec<PathBuf> {
    env::var_os(variable).map(|paths| env::split_paths(&paths).collect()).unwrap_or_default()
}

fn matching(folder: &Path, pattern: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let folder = glob::Pattern::escape(&folder.to_string_lossy());
    glob::glob(&format!("{folder}/{pattern}")).into_iter().flatten().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(folder: &Path, name: &str, text: &str) {
        fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        fs::write(folder.join(name), text).unwrap();
    }

    #[test]
    fn code_that_is_named_or_imported_counts_and_other_files_do_not() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path();
        let used = [
            ("wrapper.sh", "echo >> calls.txt\nexec env/bin/python \"$(dirname \"$0\")/tools/main.py\" \"$@\""),
            ("env/bin/python", "#!/bin/sh"),
            ("tools/main.py", "# Unlike unused.py\nimport os, beside as b\nfrom package.inner import x"),
            ("tools/beside.py", "def late():\n    import installed, editable"),
            ("package/inner.py", "from . import sibling"),
            ("package/sibling.py", "run(['python', '-m', 'other'])"),
            ("other.py", ""),
            ("env/lib/python3.12/site-packages/installed/core.py", "import unused"),
            ("checkout/editable.py", ""),
        ];
        let unused = ["calls.txt", "unused.py", "package/__pycache__/inner.pyc"];
        for (name, text) in used {
            write(folder, name, text);
        }
        write(folder, "env/lib/python3.12/site-packages/mine.pth", folder.join("checkout").to_str().unwrap());
        let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
        fs::set_permissions(folder.join("env/bin/python"), executable).unwrap();

        let hash = || fingerprint(&["sh".into(), "wrapper.sh".into()], folder);
        let before = hash();
        for name in unused {
            write(folder, name, "new");
            assert_eq!(hash(), before, "{name}");
        }
        for (name, text) in used {
            write(folder, name, &format!("{text}\n# edited"));
            assert_ne!(hash(), before, "{name}");
            write(folder, name, text);
        }
    }
}
