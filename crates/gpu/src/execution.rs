//! One run of a job: records a command buffer, waits for it, and destroys all that it made.

use crate::resources::{HostBuffer, Resources};
use crate::{Error, Gpu};
use ash::vk;
use shaderlift_job::{Job, Pass, Readback};

type Destructor = Box<dyn FnOnce(&ash::Device)>;

pub(crate) struct Execution<'a> {
    pub gpu: &'a Gpu,
    pub device: &'a ash::Device,
    pub job: &'a Job,
    pub commands: vk::CommandBuffer,
    destructors: Vec<Destructor>,
}

impl Drop for Execution<'_> {
    fn drop(&mut self) {
        while let Some(destroy) = self.destructors.pop() {
            destroy(self.device);
        }
    }
}

impl<'a> Execution<'a> {
    pub fn new(gpu: &'a Gpu, job: &'a Job) -> Self {
        let commands = vk::CommandBuffer::null();
        Self { gpu, device: &gpu.device, job, commands, destructors: Vec::new() }
    }

    /// Keeps a new object until the execution ends.
    pub fn own<T: Copy + 'static>(
        &mut self,
        created: Result<T, vk::Result>,
        destroy: unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>),
    ) -> Result<T, Error> {
        let object = created?;
        self.destructors.push(Box::new(move |device| unsafe { destroy(device, object, None) }));
        Ok(object)
    }

    pub fn run(mut self) -> Result<Vec<Vec<u8>>, Error> {
        self.begin()?;
        let resources = self.create_resources()?;
        self.record_passes(&resources)?;
        let results = self.stage_readbacks(&resources)?;
        self.barrier();
        self.end()?;
        self.submit_and_wait()?;
        Ok(results.iter().map(|buffer| unsafe { buffer.contents() }.to_vec()).collect())
    }

    pub fn time(mut self, rounds: u32, clock: fn() -> f64) -> Result<f64, Error> {
        self.begin()?;
        let resources = self.create_resources()?;
        self.end()?;
        self.submit_and_wait()?;
        self.begin()?;
        self.record_passes(&resources)?;
        self.end()?;
        // A driver may compile when a pipeline is first used.
        self.submit_and_wait()?;
        (0..rounds).try_fold(f64::INFINITY, |least, _| {
            let start = clock();
            self.submit_and_wait()?;
            Ok(least.min(clock() - start))
        })
    }

    fn record_passes(&mut self, resources: &Resources) -> Result<(), Error> {
        for pass in &self.job.passes {
            self.barrier();
            match pass {
                Pass::Compute(pass) => self.dispatch(resources, pass)?,
                Pass::Render(pass) => self.draw(resources, pass)?,
            }
        }
        self.barrier();
        Ok(())
    }

    fn begin(&mut self) -> Result<(), Error> {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(self.gpu.queue_family);
        let pool = unsafe { self.device.create_command_pool(&info, None) };
        let pool = self.own(pool, ash::Device::destroy_command_pool)?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        self.commands = unsafe { self.device.allocate_command_buffers(&info) }?[0];
        Ok(unsafe { self.device.begin_command_buffer(self.commands, &Default::default()) }?)
    }

    fn end(&self) -> Result<(), Error> {
        Ok(unsafe { self.device.end_command_buffer(self.commands) }?)
    }

    /// Makes all earlier writes visible to later commands and to the host.
    fn barrier(&self) {
        use vk::{AccessFlags2 as Access, PipelineStageFlags2 as Stages};
        let barriers = [vk::MemoryBarrier2::default()
            .src_stage_mask(Stages::ALL_COMMANDS)
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_stage_mask(Stages::ALL_COMMANDS | Stages::HOST)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ)];
        let dependency = vk::DependencyInfo::default().memory_barriers(&barriers);
        unsafe { self.device.cmd_pipeline_barrier2(self.commands, &dependency) }
    }

    fn stage_readbacks(&mut self, resources: &Resources) -> Result<Vec<HostBuffer>, Error> {
        let job = self.job;
        let stage = |readback: &Readback| match *readback {
            Readback::Buffer { buffer } => Ok(resources.buffers[buffer]),
            Readback::Texture { texture } => self.download(resources, texture),
        };
        job.readbacks.iter().map(stage).collect()
    }

    fn submit_and_wait(&self) -> Result<(), Error> {
        let commands = [self.commands];
        let submits = [vk::SubmitInfo::default().command_buffers(&commands)];
        let queue = self.gpu.queue.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        unsafe {
            self.device.queue_submit(*queue, &submits, vk::Fence::null())?;
            self.device.queue_wait_idle(*queue)?;
        }
        Ok(())
    }
}
