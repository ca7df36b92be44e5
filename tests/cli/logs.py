"""Logs in the forms that BabelStream's versions print."""

KERNELS = {"Copy": 2, "Mul": 2, "Add": 3, "Triad": 3, "Dot": 2}
CUDA = "Using CUDA device NVIDIA Example\nDriver: 12040\n"
ARRAY_FAILURE = "Validation failed on a[]. Average error 0.5\n"
SUM_FAILURE = "Validation failed on sum. Error 0.5\nSum was 1 but should be 2\n"
NEW_FAILURE = "FAILED validation of a[0]: 1 (is) != 2 (should), diff=1 > 1e-14\n"


def unit_bytes(unit):
    return (1024 if "i" in unit else 1000) ** ("KMGT".index(unit[0]) + 1)


def rate(gbs, unit):
    return gbs * 1e9 / unit_bytes(unit)


def head(implementation="CUDA", version="3.4", size=2**25, unit="MB", precision="double", run=None):
    """With `run`, the words after 'Running', it is the form that followed 5.0."""
    array = size * (8 if precision == "double" else 4) / unit_bytes(unit)
    text = f"BabelStream\nVersion: {version}\nImplementation: {implementation}\n"
    text += f"Running {run}\nNumber of elements: {size}\n" if run else "Running kernels 100 times\n"
    text += f"Precision: {precision}\n"
    for name, amount in (("Array", array), ("Total", 3 * array)):
        text += f"{name} size: {amount:.1f} {unit}{'' if run else ' (=0.3 GB)'}\n"
    return text


def get_seconds(kernel, gbs, size=2**25, precision="double"):
    return KERNELS[kernel] * size * (8 if precision == "double" else 4) / (gbs * 1e9 or 1e9)


def table(gbs=800.0, unit="MB", suffix="ytes/sec", kernels=KERNELS, **arrays):
    rows = [["Function", unit + suffix, "Min (sec)", "Max", "Average"]]
    for name in kernels:
        seconds = get_seconds(name, gbs, **arrays)
        times = [f"{seconds * factor:.5f}" for factor in (1, 1.2, 1.1)]
        rows.append([name, f"{rate(gbs, unit):.3f}", *times])
    return "".join("".join(cell.ljust(12) for cell in row) + "\n" for row in rows)


def text(gbs=800.0, device=CUDA, **options):
    arrays = {key: options[key] for key in ("size", "precision") if key in options}
    return head(**options) + device + table(gbs, options.get("unit", "MB"), **arrays)


def csv(gbs=800.0, unit="MB", column="mbytes", size=1000, spread=(1, 1.2, 1.1)):
    lines = f"function,num_times,n_elements,sizeof,max_{column}_per_sec,"
    lines += "min_runtime,max_runtime,avg_runtime\n"
    for name in KERNELS:
        times = ",".join(f"{get_seconds(name, gbs, size) * factor:g}" for factor in spread)
        lines += f"{name},100,{size},8,{rate(gbs, unit):g},{times}\n"
    return lines


CLASSIC = " Classic kernels 100 times in  Classic order "
PHASES = "phase,n_elements,sizeof,max_mbytes_per_sec,runtime\nInit,1000,8,5,1\nRead,1000,8,6,1\n"
TRIAD_ONLY = (
    "BabelStream\nVersion: 3.4\nImplementation: CUDA\nRunning triad 100 times\n"
    "Number of elements: 1000\nPrecision: double\nArray size: 8.0 KB (=0.0 MB)\n"
    f"{CUDA}--------------------------------\n"
    "Runtime (seconds): 0.000003\nBandwidth (GB/s):  800.000\n"
)
TRIAD_ONLY_CSV = (
    "function,num_times,n_elements,sizeof,gbytes_per_sec,runtime\nTriad,100,1000,8,800,3e-06\n"
)
NEW_CUDA = (
    'CUDA Driver: 12040\nCUDA Device 0: "NVIDIA Example" 108 SMs(8,0) Memory: 1215 MHz x 5120-bit '
    "= 1555.2 GB/s PEAK, ECC is ON\nMemory Allocation: DEFAULT\n"
)


def create_port_log(implementation, rows, details="", array="268.4 MB (=0.3 GB)"):
    return (
        f"BabelStream\nVersion: 5.0\nImplementation: {implementation}\nRunning kernels 100 times\n"
        f"Precision: double\nArray size: {array}\n{details}{rows}\n"
    )


HEADER = table(kernels=[])
CSV_HEADER = csv().splitlines(keepends=True)[0]
ROW = HEADER + "Triad       50000.000   0.01611     0.01700     0.01650     "
FORTRAN = (
    "BabelStream Fortran\nVersion:  5.0\nImplementation: {}\nRunning kernels 100 times       \n"
    "Precision: REAL32\nArray size:     134.2MB \nTotal size:     402.7MB \n"
    "Init:       0.2s (=   1501.0 MBytes/sec)\n" + table(50, precision="float", kernels=["Triad"])
)
JULIA_GPU = "Using CUDA device: NVIDIA H200 (CuDevice(0))\nKernel parameters: <<<32768,1024>>>\n"
JAVA = "jdk-stream (Java 17.0.2; Debian; JAVA_HOME=/usr/lib/jvm/java-17)"
SCALA = "Threaded; Scala (Java 17.0.2; Debian; home=/usr/lib/jvm/java-17)"
ELEMENTS = "Number of elements: 33554432\n"
JAVA_TRIAD = "Runtime (seconds): 1.61061Bandwidth (GB/s): -666.667 "
# Each log, and fields of its one record. Unless they say otherwise: 50 GB/s, f64, 2^25 elements.
PORTS = {
    "Fortran OpenMP": (
        FORTRAN.format("OpenMPWorkshare"),
        {"model": "host", "precision": "f32", "kernel_revision": "5.0 Fortran OpenMPWorkshare"},
    ),
    "Fortran offload": (FORTRAN.format("OpenMPTarget"), {"model": "omp", "precision": "f32"}),
    "Fortran CSV": (CSV_HEADER + "Triad,100,33554432,8,50000,0.01610612,0.017,0.0165\n", {}),
    "Fortran CSV --gigs, truncated": (
        CSV_HEADER + "Triad,100,33554432,8,50,0.01582134,0.017,0.0165\n",
        {"value": 50.900010},
    ),
    "Fortran CSV --gigs, under 1 GB/s": (
        CSV_HEADER + "Triad,100,33554432,8,0,1.61061274,1.7,1.65\n",
        {"value": 0.5},
    ),
    "Fortran CSV --gigs --mibibytes": (
        CSV_HEADER.replace("_mb", "_mib") + "Triad,100,33554432,8,46,0.01610613,0.017,0.0165\n",
        {},
    ),
    "Julia GPU": (
        create_port_log(
            "Julia; /home/me/src/CUDAStream.jl",
            HEADER + "Triad       4.100000123e60.0002      0.00021     0.0002      ",
            JULIA_GPU,
            "268.4 MB(=0.3 GB)",
        ),
        {"model": "julia", "device": "NVIDIA H200", "value": 4100.000123}
        | {"kernel_revision": "5.0 Julia; CUDAStream.jl"},
    ),
    "Julia, short times": (
        create_port_log(
            "Julia; src/AMDGPUStream.jl",
            HEADER + "Triad       1.258291201e64.0e-5      5.0e-5      4.0e-5      ",
            "Using GPU HSA device: gfx90a (GPU: AMD Instinct MI210 (gfx90a))\n",
            "16.8 MB(=0.0 GB)",
        ),
        {"device": "gfx90a", "backend": "amd", "value": 1258.291201, "size": 2**21},
    ),
    "Julia threads": (
        create_port_log("Julia; src/ThreadedStream.jl", ROW, "Using max 8 threads\n"),
        {"model": "julia", "resources": {"threads": 8}},
    ),
    "Julia triad only": (
        create_port_log(
            "Julia; src/PlainStream.jl",
            "Runtime (seconds): 1.61061\nBandwidth (GB/s): 50000.0 ",
            ELEMENTS,
        ),
        {"params": {"statistic": "mean"}},
    ),
    "Rust": (
        create_port_log(
            "Rust; CPU (Rayon)",
            "Function    MBytes/sec    Min (sec)    Max        Average\n"
            "Triad       50000.000     0.01611      0.01700    0.01650",
            "Using 64 thread(s), alloc=rust-system\n",
        ),
        {"model": "rust", "resources": {"threads": 64}},
    ),
    "Rust CSV": (
        PHASES + CSV_HEADER + "Triad,100,33554432,402653184,50000,0.00805306368,0.009,0.0085\n",
        {"precision": "f32"},
    ),
    "Java": (
        create_port_log(JAVA, ROW),
        {"model": "java", "kernel_revision": "5.0 jdk-stream (Java 17.0.2; Debian)"},
    ),
    "Java in German": (create_port_log(JAVA, ROW.replace(".", ","), "", "268,4 MB (=0,3 GB)"), {}),
    "Java CSV": (
        "function,n_elements,sizeof,max_mbytes_per_sec,runtime\n"
        "Init,33554432,805306368,8053.06368,0.1\nRead,33554432,805306368,8053.06368,0.1\n"
        + CSV_HEADER
        + "Triad,100,33554432,805306368,50000.0,1.610612736E-2,0.017,0.0165\n",
        {},
    ),
    "Java CSV, overflowed": (
        CSV_HEADER + "Triad,100,200000000,505032704,5260.757333,0.096000001,0.1,0.098\n",
        {"size": 200_000_000},
    ),
    "Java triad only, overflowed": (create_port_log(JAVA, JAVA_TRIAD, ELEMENTS), {}),
    "Scala": (create_port_log(SCALA, ROW), {"model": "scala"}),
}

EXTRA_COLUMNS = (
    "," + CSV_HEADER.strip() + ",Run,Threads,NUMA policy,compiler\n"
    "0,Triad,100,1000000,8,24000,0.001,0.003,0.002,1,4,local,gcc 16\n"
    "1,Triad,100,1000000,8,24000,0.001,0.003,0.002,2,4,local,gcc 16\n"
    "2,Triad,100,1000000,8,12000,0.002,0.004,0.003,1,4,interleave,gcc 16\n"
    "3,Triad,100,1000000,8,48000,0.0005,0.002,0.001,1,32,local,gcc 16\n"
    '4,Triad,100,1000000,8,6000,0.004,0.006,0.005,1,4,local,"clang, ""22"""\n'
)

# Each is 2026-03-14T15:26:53Z.
DATES = [
    "Sat Mar 14 15:26:53 UTC 2026",
    "Sat Mar 14 03:26:53 PM UTC 2026",
    "Sat 14 Mar 2026 11:26:53 AM EDT",
    "Sun Mar 15 12:26:53 AM JST 2026",
    "Sat Mar 14 12:26:53 PM -03 2026",
    "Sun 15 Mar 02:26:53 AEDT 2026",
    "Sat, 14 Mar 2026 20:56:53 +0530",
    "Saturday, March 14, 2026 3:26:53\u202fPM GMT",
    "2026-03-14T16:26:53+01:00",
    "2026-03-14T15:26:53,123456789+00:00",
    "2026-03-14 15:26:53 UTC",
    "2026-03-14 16:26:53 +0100",
    "Sa 14. Mär 16:26:53 CET 2026",
    "sam. 14 mars 2026 16:26:53 CET",
    "sáb 14 mar 2026 16:26:53 CET",
    "2026年  3月 15日 日曜日 00:26:53 JST",
    "14.03.2026 16:26:53 CET",
    "3/14/2026 3:26:53 PM UTC",
    "Job started at: Sat Mar 14 15:26:53 UTC 2026",
    "=== Date: 2026-03-14T15:26:53Z ===",
]

# Each prefix, and whether it states 2026-03-14T15:26:53Z.
PREFIXES = {
    "[0] ": False,
    " 12: ": False,
    "P0 3: ": False,
    "[1,0]<stdout>:": False,
    "[prterun-node7-4242@1,0]<stdout>: ": False,
    "Sat Mar 14 15:26:53 2026[1,0]<stdout>:": True,
    "[Sat Mar 14 15:26:53 2026][1,0]<stdout>: ": True,
    "node07.example.org: ": False,
    "[pod/bench-x7k2p/worker] ": False,
    "[pod/bench-x7k2p/worker] 2026-03-14T15:26:53.123456789Z 0: ": True,
    "2026-03-14T16:26:53.123456789+01:00 stdout F ": True,
    "bench-1  | ": False,
    "\033[36mbench-1  | \033[0m2026-03-14T15:26:53.123456789Z ": True,
    "#8 0.345 ": False,
    "2026-03-14T15:26:53.123456Z 01O ": True,
    "test (gpu)\tRun the suite\t2026-03-14T15:26:53.1234567Z ": True,
    "[2026-03-14T15:26:53.123Z] ": True,
    "[15:26:53] ": False,
    "Mar 14 15:26:53 node7 bench[4242]: ": False,
    "[info] ": False,
}
