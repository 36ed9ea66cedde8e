//! Opens a device with every feature that translated shaders may use.

use crate::Error;
use ash::{ext, khr, vk};
use std::ffi::CStr;

/// An open Vulkan device.
pub struct Gpu {
    pub(crate) instance: Instance,
    pub(crate) physical: vk::PhysicalDevice,
    pub(crate) device: ash::Device,
    pub(crate) queue_family: u32,
    /// Vulkan needs access to a queue to be serialised.
    pub(crate) queue: std::sync::Mutex<vk::Queue>,
    pub(crate) properties: vk::PhysicalDeviceProperties,
    pub(crate) memory: vk::PhysicalDeviceMemoryProperties,
    pub(crate) features: Features,
}

/// The optional features that jobs are checked against.
pub(crate) struct Features {
    pub core: vk::PhysicalDeviceFeatures,
    pub float16: bool,
    pub int64_atomics: bool,
    pub explicit_workgroup_layout: bool,
    pub barycentrics: bool,
    pub mirror_clamp: bool,
    pub subgroup_sizes: std::ops::RangeInclusive<u32>,
}

pub(crate) struct Instance {
    pub raw: ash::Instance,
    /// Keeps the loader's library open.
    _entry: ash::Entry,
}

impl Drop for Instance {
    fn drop(&mut self) {
        unsafe { self.raw.destroy_instance(None) }
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        unsafe { self.device.destroy_device(None) }
    }
}

impl Gpu {
    /// Opens the best device: a discrete GPU, else an integrated one, else any other.
    pub fn open() -> Result<Self, Error> {
        let instance = create_instance()?;
        let (physical, queue_family) = choose_device(&instance.raw)?;
        let (device, features) = create_device(&instance.raw, physical, queue_family)?;
        unsafe {
            Ok(Self {
                queue: device.get_device_queue(queue_family, 0).into(),
                properties: instance.raw.get_physical_device_properties(physical),
                memory: instance.raw.get_physical_device_memory_properties(physical),
                instance,
                physical,
                device,
                queue_family,
                features,
            })
        }
    }

    /// The driver's name for the device.
    pub fn name(&self) -> String {
        self.properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned()
    }
}

fn no_device(reason: impl ToString) -> Error {
    Error::NoDevice(reason.to_string())
}

fn create_instance() -> Result<Instance, Error> {
    let entry = unsafe { ash::Entry::load() }.map_err(no_device)?;
    let application =
        vk::ApplicationInfo::default().application_name(c"shaderlift").api_version(vk::API_VERSION_1_3);
    let info = vk::InstanceCreateInfo::default().application_info(&application);
    let raw = unsafe { entry.create_instance(&info, None) }.map_err(no_device)?;
    Ok(Instance { raw, _entry: entry })
}

fn choose_device(instance: &ash::Instance) -> Result<(vk::PhysicalDevice, u32), Error> {
    let devices = unsafe { instance.enumerate_physical_devices() }.map_err(no_device)?;
    let usable = devices.into_iter().filter_map(|physical| {
        let properties = unsafe { instance.get_physical_device_properties(physical) };
        let families = unsafe { instance.get_physical_device_queue_family_properties(physical) };
        let needed = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let family = families.iter().position(|family| family.queue_flags.contains(needed))?;
        let rank = match properties.device_type {
            vk::PhysicalDeviceType::DISCRETE_GPU => 0,
            vk::PhysicalDeviceType::INTEGRATED_GPU => 1,
            _ => 2,
        };
        (properties.api_version >= vk::API_VERSION_1_3).then_some((rank, physical, family as u32))
    });
    let (_, physical, family) = usable
        .min_by_key(|&(rank, ..)| rank)
        .ok_or_else(|| no_device("no driver offers that version with graphics and compute"))?;
    Ok((physical, family))
}

fn create_device(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    queue_family: u32,
) -> Result<(ash::Device, Features), Error> {
    let offered = unsafe { instance.enumerate_device_extension_properties(physical) }?;
    let mut extensions = Vec::new();
    let mut enable = |name: &'static CStr| {
        let is_offered = offered.iter().any(|offer| offer.extension_name_as_c_str() == Ok(name));
        extensions.extend(is_offered.then_some(name.as_ptr()));
        is_offered
    };

    let mut vulkan11 = vk::PhysicalDeviceVulkan11Features::default();
    let mut vulkan12 = vk::PhysicalDeviceVulkan12Features::default();
    let mut vulkan13 = vk::PhysicalDeviceVulkan13Features::default();
    let mut robustness = vk::PhysicalDeviceRobustness2FeaturesEXT::default();
    let mut layout = vk::PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR::default();
    let mut barycentrics = vk::PhysicalDeviceFragmentShaderBarycentricFeaturesKHR::default();
    let mut chain = vk::PhysicalDeviceFeatures2::default()
        .push_next(&mut vulkan11)
        .push_next(&mut vulkan12)
        .push_next(&mut vulkan13);
    if enable(ext::robustness2::NAME) {
        chain = chain.push_next(&mut robustness);
    }
    if enable(khr::workgroup_memory_explicit_layout::NAME) {
        chain = chain.push_next(&mut layout);
    }
    if enable(khr::fragment_shader_barycentric::NAME) {
        chain = chain.push_next(&mut barycentrics);
    }
    // Passing the answer straight back enables all that is offered.
    unsafe { instance.get_physical_device_features2(physical, &mut chain) };
    let core = chain.features;
    let queues =
        [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
    let info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&extensions)
        .push_next(&mut chain);
    let device = unsafe { instance.create_device(physical, &info, None) }?;

    let mut limits13 = vk::PhysicalDeviceVulkan13Properties::default();
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut limits13);
    unsafe { instance.get_physical_device_properties2(physical, &mut properties) };
    let features = Features {
        core,
        float16: vulkan12.shader_float16 == vk::TRUE,
        int64_atomics: vulkan12.shader_buffer_int64_atomics == vk::TRUE,
        explicit_workgroup_layout: layout.workgroup_memory_explicit_layout == vk::TRUE,
        barycentrics: barycentrics.fragment_shader_barycentric == vk::TRUE,
        mirror_clamp: vulkan12.sampler_mirror_clamp_to_edge == vk::TRUE,
        subgroup_sizes: limits13.min_subgroup_size..=limits13.max_subgroup_size,
    };
    Ok((device, features))
}
