//! A Vulkan layer that makes swapchains fail as those of real drivers do. It is built as a library of its own.
//!
//! Files in the working folder say what goes wrong, and the calls that it sees are listed in `calls`.

use std::ffi::{CStr, c_char, c_void};
use std::io::Write;
use std::mem::transmute;
use std::path::Path;
use std::sync::OnceLock;

type Handle = *mut c_void;
type Function = *const c_void;
type Lookup = unsafe extern "system" fn(Handle, *const c_char) -> Function;

const SUCCESS: i32 = 0;
const INITIALIZATION_FAILED: i32 = -3;
const SURFACE_LOST: i32 = -1_000_000_000;
const SUBOPTIMAL: i32 = 1_000_001_003;
const OUT_OF_DATE: i32 = -1_000_001_004;
const LOADER_INSTANCE_INFO: i32 = 47;
const LOADER_DEVICE_INFO: i32 = 48;

/// The start of any structure in a chain. The last two fields hold only in the loader's own.
#[repr(C)]
struct Chained {
    kind: i32,
    next: *mut Chained,
    /// Zero when `link` is there.
    purpose: i32,
    link: *mut Link,
}

/// The layer below. The last field holds only for a device.
#[repr(C)]
struct Link {
    next: *mut Link,
    instance_lookup: Lookup,
    device_lookup: Lookup,
}

/// `VkDeviceCreateInfo` where pointers have 64 bits. The first of its features is `robustBufferAccess`.
#[repr(C)]
struct DeviceInfo {
    before: [u64; 8],
    features: *const u32,
}

/// `VkSwapchainCreateInfoKHR` where pointers have 64 bits.
#[repr(C)]
struct SwapchainInfo {
    before: [u64; 12],
    old_swapchain: u64,
}

/// The viewer makes one of each. A handle is kept as a number, which threads may share.
static INSTANCE: OnceLock<(usize, Lookup)> = OnceLock::new();
static DEVICE: OnceLock<(usize, Lookup)> = OnceLock::new();

fn log(call: &str) {
    let mut calls = std::fs::File::options().create(true).append(true).open("calls").unwrap();
    calls.write_all(format!("{call}\n").as_bytes()).unwrap();
}

fn lasts(fault: &str) -> bool {
    Path::new(fault).exists()
}

fn strikes_once(fault: &str) -> bool {
    std::fs::remove_file(fault).is_ok()
}

/// Takes the layer below out of the chain, as the loader expects of each layer.
unsafe fn take_link(mut info: *mut Chained, kind: i32) -> *const Link {
    // SAFETY: the loader puts a structure of this kind in the chain, with a link for each layer.
    unsafe {
        while (*info).kind != kind || (*info).purpose != 0 {
            info = (*info).next;
        }
        let link = (*info).link;
        (*info).link = (*link).next;
        link
    }
}

/// The function of the layer below, which must have the type `F`.
unsafe fn below<F>(owner: &OnceLock<(usize, Lookup)>, name: &CStr) -> F {
    let &(handle, lookup) = owner.get().unwrap();
    // SAFETY: the handle is alive, and the caller names the function's type.
    unsafe { std::mem::transmute_copy(&lookup(handle as Handle, name.as_ptr())) }
}

unsafe extern "system" fn create_instance(info: *mut Chained, allocator: Handle, instance: *mut Handle) -> i32 {
    type Create = unsafe extern "system" fn(*mut Chained, Handle, *mut Handle) -> i32;
    // SAFETY: the arguments are the loader's, and the type is the specification's.
    unsafe {
        let lookup = (*take_link(info, LOADER_INSTANCE_INFO)).instance_lookup;
        let create = transmute::<Function, Create>(lookup(std::ptr::null_mut(), c"vkCreateInstance".as_ptr()));
        let result = create(info, allocator, instance);
        _ = INSTANCE.set((*instance as usize, lookup));
        result
    }
}

unsafe extern "system" fn create_device(
    gpu: Handle,
    info: *mut Chained,
    allocator: Handle,
    device: *mut Handle,
) -> i32 {
    type Create = unsafe extern "system" fn(Handle, *mut Chained, Handle, *mut Handle) -> i32;
    // SAFETY: the arguments are the loader's, and the type is the specification's.
    unsafe {
        if (*info.cast::<DeviceInfo>()).features.as_ref() == Some(&1) {
            log("robust-device");
        }
        let lookup = (*take_link(info, LOADER_DEVICE_INFO)).device_lookup;
        let result = below::<Create>(&INSTANCE, c"vkCreateDevice")(gpu, info, allocator, device);
        _ = DEVICE.set((*device as usize, lookup));
        result
    }
}

unsafe extern "system" fn create_swapchain(
    device: Handle,
    info: &SwapchainInfo,
    allocator: Handle,
    made: Handle,
) -> i32 {
    type Create = unsafe extern "system" fn(Handle, &SwapchainInfo, Handle, Handle) -> i32;
    if lasts("no-swapchain") {
        log("refuse");
        return INITIALIZATION_FAILED;
    }
    log(if info.old_swapchain == 0 { "create" } else { "replace" });
    // SAFETY: the call is passed on as it came.
    unsafe { below::<Create>(&DEVICE, c"vkCreateSwapchainKHR")(device, info, allocator, made) }
}

unsafe extern "system" fn acquire(
    device: Handle,
    chain: u64,
    wait: u64,
    semaphore: u64,
    fence: u64,
    index: Handle,
) -> i32 {
    type Acquire = unsafe extern "system" fn(Handle, u64, u64, u64, u64, Handle) -> i32;
    log("acquire");
    for (fault, result) in [("out-of-date", OUT_OF_DATE), ("surface-lost", SURFACE_LOST)] {
        if strikes_once(fault) {
            return result;
        }
    }
    // SAFETY: the call is passed on as it came.
    unsafe { below::<Acquire>(&DEVICE, c"vkAcquireNextImageKHR")(device, chain, wait, semaphore, fence, index) }
}

/// `submit` is one `VkSubmitInfo2`, whose sixth word counts the semaphores that it waits for.
unsafe extern "system" fn submit(queue: Handle, count: u32, submit: &[u32; 6], fence: u64) -> i32 {
    type Submit = unsafe extern "system" fn(Handle, u32, &[u32; 6], u64) -> i32;
    log(if submit[5] == 0 { "submit" } else { "submit-waiting" });
    // SAFETY: the call is passed on as it came.
    unsafe { below::<Submit>(&DEVICE, c"vkQueueSubmit2")(queue, count, submit, fence) }
}

unsafe extern "system" fn present(queue: Handle, info: Handle) -> i32 {
    type Present = unsafe extern "system" fn(Handle, Handle) -> i32;
    log("present");
    // SAFETY: the call is passed on as it came.
    let result = unsafe { below::<Present>(&DEVICE, c"vkQueuePresentKHR")(queue, info) };
    if result == SUCCESS && lasts("suboptimal") { SUBOPTIMAL } else { result }
}

unsafe fn look_up(owner: &OnceLock<(usize, Lookup)>, handle: Handle, name: *const c_char) -> Function {
    // SAFETY: the loader passes a C string, and a handle that the layer below knows.
    unsafe {
        match CStr::from_ptr(name).to_bytes() {
            b"vkGetInstanceProcAddr" => fault_instance_lookup as Function,
            b"vkGetDeviceProcAddr" => fault_device_lookup as Function,
            b"vkCreateInstance" => create_instance as Function,
            b"vkCreateDevice" => create_device as Function,
            b"vkCreateSwapchainKHR" => create_swapchain as Function,
            b"vkAcquireNextImageKHR" => acquire as Function,
            b"vkQueueSubmit2" => submit as Function,
            b"vkQueuePresentKHR" => present as Function,
            _ => owner.get().map_or(std::ptr::null(), |(_, lookup)| lookup(handle, name)),
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn fault_instance_lookup(instance: Handle, name: *const c_char) -> Function {
    // SAFETY: the arguments are the loader's.
    unsafe { look_up(&INSTANCE, instance, name) }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn fault_device_lookup(device: Handle, name: *const c_char) -> Function {
    // SAFETY: the arguments are the loader's.
    unsafe { look_up(&DEVICE, device, name) }
}
