#include "query/lines/own_code.h"

#include "model/symbol.h"

/* Set in `of_frame` once the source file has been looked at. */
#define BY_SOURCE 0x80U

/* Each list has its entries between bars. */

static const char system_folders[] =
    "/usr/lib|/lib/|/lib64/|/opt/ros/|/usr/include/|/usr/local/include/|/usr/local/go/|"
    "/usr/local/cuda|/usr/share/go|/System/|/Library/|/nix/store/|/rustc/|/apex/|/system/|"
    "<frozen |node:";

/* Toolchains and installed packages, wherever they lie. */
static const char system_parts[] =
    "/include/c++/|/lib/gcc/|/lib/clang/|/sysroot/|site-packages/|dist-packages/|/lib/python|"
    "/.rustup/|/.cargo/registry/|/.cargo/git/|/pkg/mod/|/node_modules/|/lib/ruby/|/gems/|"
    "/.conan|/vcpkg_installed/";

/* For modules whose folder is not known, or may be any. */
static const char system_modules[] =
    "[|libc.|libc-|libm.|libm-|libstdc++|libc++|libgcc|libpthread|libdl.|libdl-|librt.|librt-|"
    "ld-|ld.so|libsystem_|libdyld|dyld|libpython|python2|python3|libnode|libjvm|libjava.|libjli|"
    "libcoreclr|libruby|libperl|java.|jdk.";
static const char runtimes[] = "python|node|java|ruby|perl|dotnet|deno";

/* py-spy leaves out the folder of Python's library. */
static const char python_library[] =
    "asyncio/|collections/|concurrent/|ctypes/|email/|encodings/|html/|http/|importlib/|json/|"
    "logging/|multiprocessing/|pathlib/|re/|sqlite3/|unittest/|urllib/|xml/|zipfile/|"
    "_strptime.py|abc.py|argparse.py|ast.py|base64.py|contextlib.py|copy.py|csv.py|dataclasses.py|"
    "datetime.py|dis.py|enum.py|fractions.py|functools.py|genericpath.py|glob.py|gzip.py|heapq.py|"
    "inspect.py|os.py|pathlib.py|pickle.py|posixpath.py|queue.py|random.py|re.py|runpy.py|"
    "selectors.py|shutil.py|socket.py|socketserver.py|sre_compile.py|sre_parse.py|ssl.py|"
    "statistics.py|subprocess.py|tarfile.py|tempfile.py|threading.py|tokenize.py|traceback.py|"
    "typing.py|uuid.py|weakref.py|zipfile.py|linecache.py|locale.py|opcode.py|signal.py|site.py";

static const char system_names[] =
    /* C and C++ */
    "std::|__|operator new|operator delete|boost::|Eigen::|absl::|_int_|_dl_|_IO_|pthread_|"
    "cfree@|0x|"
    /* Rust */
    "core::|alloc::|hashbrown::|<core::|<std::|<alloc::|<hashbrown::|"
    /* The JVM, whose profiles do not say which jar a class is from */
    "java.|javax.|jakarta.|jdk.|sun.|com.sun.|kotlin.|kotlinx.|scala.|java/|javax/|jdk/|sun/|"
    "StubRoutines|org.springframework.|org.hibernate.|org.junit.|org.slf4j.|org.apache.commons.|"
    "io.netty.|com.fasterxml.|com.google.common.|"
    /* Node */
    "node:|node::|v8::|uv_|Builtins_|Builtin:|BytecodeHandler:|Stub:|RegExp:|"
    /* Go */
    "runtime.|runtime/|syscall.|internal/|sync.|sync/|reflect.|fmt.|sort.|strconv.|strings.|"
    "testing.|"
    /* Python and .NET */
    "_Py|PyEval_|PyObject_|PyRun_|Py_|pymain_|<built-in |<method '|System.|Microsoft.";

static const char system_functions[] =
    "_start|(below main)|start_thread|clone|clone3|malloc|calloc|realloc|free|cfree|memcpy|"
    "memmove|memset|memcmp|strlen|strcmp|Interpreter|call_stub|itable stub|vtable stub|"
    "(garbage collector)|(program)";

static bool any_entry(struct span text, const char *list,
                      bool (*matches)(struct span, const char *))
{
    char entry[32];
    for (struct span rest = span_of(list); rest.length;) {
        struct span taken = span_head(span_take_field(&rest, '|'), sizeof entry - 1);
        *(char *)mempcpy(entry, taken.data, taken.length) = '\0';
        if (matches(text, entry))
            return true;
    }
    return false;
}

static bool is_system_path(struct span path)
{
    return any_entry(path, system_folders, span_starts) ||
           any_entry(path, system_parts, span_contains);
}

bool is_system_file(struct span path)
{
    return is_system_path(path) ||
           (span_ends(path, ".py") && any_entry(path, python_library, span_starts));
}

/* "std::sort<int>(int*)" of "void std::sort<int>(int*)". */
static struct span without_return_type(struct span name)
{
    size_t start = 0;
    int depth = 0;
    for (size_t i = 0; i < name.length && (depth > 0 || name.data[i] != '('); i++) {
        depth += (name.data[i] == '<') - (name.data[i] == '>' && depth > 0);
        start = name.data[i] == ' ' && depth == 0 && !span_starts(span_from(name, i), " (") ? i + 1
                                                                                            : start;
    }
    return span_from(name, start);
}

/* Scripts' functions are named with their file, which says more than the rest. Or empty. */
static struct span file_in_name(struct span name)
{
    struct named_line named;
    name = symbol_unmarked(name);
    if (symbol_has_line(name, &named))
        return named.file;
    if (!span_ends(name, ".py)") && !span_contains(name, " (<frozen "))
        return SPAN("");
    name.length--;
    return span_from(name, span_find_last_byte(name, '(') + 1);
}

static bool is_system_name(struct span name)
{
    if (file_in_name(name).length)
        return is_system_file(file_in_name(name));
    name = symbol_unmarked(name);
    if (span_starts(name, "__") && span_ends(name, "__"))
        return false; /* a special method in Python */
    return span_ends(name, "@plt") || span_ends(name, " (built-in)") ||
           any_entry(name, system_functions, span_is) ||
           any_entry(name, system_names, span_starts) ||
           any_entry(without_return_type(name), system_names, span_starts) ||
           any_entry(name, system_parts, span_contains) || span_contains(name, " node:") ||
           span_contains(name, "(node:");
}

static void judge_modules(struct ownership *ownership)
{
    const struct profile *profile = ownership->profile;
    for (size_t i = 0; i < profile->modules.count; i++) {
        struct span path = span_of(profile->modules.items[i].path);
        uint32_t name = frames_find_text(ownership->frames, span_basename(path));
        if (id_map_get(&ownership->of_module, 0, name) != OWNER_USER)
            id_map_set(&ownership->of_module, 0, name,
                       is_system_path(path) ? OWNER_SYSTEM : OWNER_USER);
    }
    ownership->knows_modules = true;
}

static bool is_system_module(struct ownership *ownership, struct span module)
{
    if (!ownership->knows_modules)
        judge_modules(ownership);
    return id_map_get(&ownership->of_module, 0, frames_find_text(ownership->frames, module)) ==
               OWNER_SYSTEM ||
           frame_kind_of_module(module) == KIND_KERNEL ||
           any_entry(module, system_modules, span_starts) || any_entry(module, runtimes, span_is);
}

static enum owner judge(struct ownership *ownership, uint32_t frame)
{
    enum frame_kind kind = frames_at(ownership->frames, frame)->kind;
    struct span name = frames_name(ownership->frames, frame);
    struct span module = frames_module(ownership->frames, frame);
    if (kind == KIND_PROCESS || span_is(name, TRUNCATED_NAME))
        return OWNER_NOBODY;
    if (module.length == 0 && span_starts(name, "[") && span_ends(name, "]"))
        module = span_head(span_from(name, 1), name.length - 2);
    bool is_lost = kind == KIND_UNKNOWN &&
                   (span_starts(module, "unknown") || frame_kind_of_module(module) == KIND_JIT);
    bool is_system = kind == KIND_KERNEL || is_lost ||
                     (module.length && is_system_module(ownership, module)) || is_system_name(name);
    return is_system ? OWNER_SYSTEM : OWNER_USER;
}

enum owner ownership_of_frame(struct ownership *ownership, uint32_t frame)
{
    while (ownership->of_frame.count <= frame)
        ARRAY_PUSH(ownership->of_frame, OWNER_UNJUDGED);
    if (ownership->of_frame.items[frame] == OWNER_UNJUDGED)
        ownership->of_frame.items[frame] = (uint8_t)judge(ownership, frame);
    return (enum owner)(ownership->of_frame.items[frame] & ~BY_SOURCE);
}

/*
 * Where the input names the files, a function is the user's if any of its lines is: Callgrind puts
 * the lines of inlined calls among its own. A script's whole path overrules the file in its name.
 */
static void judge_named_files(struct ownership *ownership)
{
    const struct profile *profile = ownership->profile;
    const struct strings *files = &profile->locations.files;
    bool *is_own = allocate(strings_count(files), sizeof *is_own);
    for (uint32_t file = 0; file < strings_count(files); file++)
        is_own[file] = !is_system_file(strings_text(files, file));
    for (uint32_t id = ROOT_STACK + 1; strings_count(files) && id < stacks_count(&profile->stacks);
         id++) {
        uint32_t location = stacks_location(&profile->stacks, id);
        uint32_t file = location ? locations_at(&profile->locations, location)->file : NO_ID;
        uint32_t frame = stacks_at(&profile->stacks, id)->label;
        if (file != NO_ID && is_own[file] &&
            (ownership_of_frame(ownership, frame) == OWNER_USER ||
             file_in_name(frames_name(ownership->frames, frame)).length))
            ownership->of_frame.items[frame] = OWNER_USER | BY_SOURCE;
    }
    free(is_own);
    ownership->knows_files = true;
}

enum owner ownership_of_stack(struct ownership *ownership, uint32_t stack)
{
    if (!ownership->knows_files)
        judge_named_files(ownership);
    const struct stacks *stacks = &ownership->profile->stacks;
    uint32_t frame = stacks_at(stacks, stack)->label;
    enum owner owner = ownership_of_frame(ownership, frame);
    if (owner != OWNER_USER || ownership->of_frame.items[frame] & BY_SOURCE ||
        stacks_location(stacks, stack) == NO_LOCATION)
        return owner;

    /* Otherwise all of a function lies in one file, and its first location speaks for it. */
    struct source_line line = line_table_find(ownership->lines, ownership->profile, stack);
    owner =
        is_system_file(line_table_file(ownership->lines, line.file)) ? OWNER_SYSTEM : OWNER_USER;
    ownership->of_frame.items[frame] = (uint8_t)(owner | BY_SOURCE);
    return owner;
}

void ownership_free(struct ownership *ownership)
{
    ARRAY_FREE(ownership->of_frame);
    id_map_free(&ownership->of_module);
}
