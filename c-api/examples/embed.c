// Draws a character with an engine's own Vulkan device, command buffer and attachments: embed CHARACTER.glb
#include <vulkan/vulkan.h>

#include "check.h"

#define VK(call) REQUIRE((call) == VK_SUCCESS)

enum { SIZE = 128, COLOR = 0, DEPTH = 1 };
static const VkFormat FORMATS[2] = {VK_FORMAT_R8G8B8A8_SRGB, VK_FORMAT_D32_SFLOAT};

typedef struct Engine {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkQueryPool samples_passed;
    VkImage images[2];
    VkDeviceMemory memories[2];
    VkImageView views[2];
} Engine;

// It takes the first device and its first queue family. A real engine chooses.
static void create_device(Engine *engine) {
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    VK(vkCreateInstance(&instance, NULL, &engine->instance));
    uint32_t count = 1;
    REQUIRE(vkEnumeratePhysicalDevices(engine->instance, &count, &engine->physical) >= VK_SUCCESS && count == 1);

    // These two features are all that Rigwork needs.
    VkPhysicalDeviceVulkan13Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .dynamicRendering = VK_TRUE, .synchronization2 = VK_TRUE};
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .pNext = &features, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    VK(vkCreateDevice(engine->physical, &device, NULL, &engine->device));

    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    VK(vkCreateCommandPool(engine->device, &pool, NULL, &engine->pool));
    VkCommandBufferAllocateInfo commands = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = engine->pool, .commandBufferCount = 1};
    VK(vkAllocateCommandBuffers(engine->device, &commands, &engine->commands));
    VkQueryPoolCreateInfo query = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_OCCLUSION, .queryCount = 1};
    VK(vkCreateQueryPool(engine->device, &query, NULL, &engine->samples_passed));
}

// Also records its move to the attachment layout.
static void create_attachment(Engine *engine, int which) {
    VkImageCreateInfo image = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, .format = FORMATS[which],
        .extent = {SIZE, SIZE, 1}, .mipLevels = 1, .arrayLayers = 1, .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = which == COLOR ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT};
    VK(vkCreateImage(engine->device, &image, NULL, &engine->images[which]));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(engine->device, engine->images[which], &needs);
    VkMemoryAllocateInfo memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size};
    while (!(needs.memoryTypeBits >> memory.memoryTypeIndex & 1)) memory.memoryTypeIndex++;
    VK(vkAllocateMemory(engine->device, &memory, NULL, &engine->memories[which]));
    VK(vkBindImageMemory(engine->device, engine->images[which], engine->memories[which], 0));

    VkImageSubresourceRange whole = {which == COLOR ? VK_IMAGE_ASPECT_COLOR_BIT : VK_IMAGE_ASPECT_DEPTH_BIT, 0, 1, 0, 1};
    VkImageViewCreateInfo view = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = engine->images[which], .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = FORMATS[which], .subresourceRange = whole};
    VK(vkCreateImageView(engine->device, &view, NULL, &engine->views[which]));
    VkImageMemoryBarrier2 barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2, .dstStageMask = VK_PIPELINE_STAGE_2_ALL_GRAPHICS_BIT,
        .dstAccessMask = VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL, .image = engine->images[which], .subresourceRange = whole};
    VkDependencyInfo dependency = {.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO, .imageMemoryBarrierCount = 1, .pImageMemoryBarriers = &barrier};
    vkCmdPipelineBarrier2(engine->commands, &dependency);
}

// This engine has one pass: it begins it when first called, and ends it when called again.
static bool next_pass(void *user, uint32_t index, RigworkPass *pass) {
    Engine *engine = user;
    if (index > 0) {
        vkCmdEndQuery(engine->commands, engine->samples_passed, 0);
        vkCmdEndRendering(engine->commands);
        return false;
    }
    // Clearing to zero also suits the reversed depth.
    VkRenderingAttachmentInfo attachments[2];
    for (int which = COLOR; which <= DEPTH; which++) {
        attachments[which] = (VkRenderingAttachmentInfo){
            .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, .imageView = engine->views[which],
            .imageLayout = VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL, .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
    }
    VkRenderingInfo rendering = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_INFO, .renderArea = {{0, 0}, {SIZE, SIZE}}, .layerCount = 1,
        .colorAttachmentCount = 1, .pColorAttachments = &attachments[COLOR], .pDepthAttachment = &attachments[DEPTH]};
    vkCmdResetQueryPool(engine->commands, engine->samples_passed, 0, 1);
    vkCmdBeginRendering(engine->commands, &rendering);
    vkCmdBeginQuery(engine->commands, engine->samples_passed, 0, 0);
    pass->color_format = (int32_t)FORMATS[COLOR];
    pass->depth_format = (int32_t)FORMATS[DEPTH];
    pass->width = pass->height = SIZE;
    return true;
}

// Returns how many samples were drawn.
static uint32_t submit(Engine *engine) {
    VkQueue queue;
    vkGetDeviceQueue(engine->device, 0, 0, &queue);
    VK(vkEndCommandBuffer(engine->commands));
    VkSubmitInfo work = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &engine->commands};
    VK(vkQueueSubmit(queue, 1, &work, VK_NULL_HANDLE));
    VK(vkQueueWaitIdle(queue));
    uint32_t samples;
    VK(vkGetQueryPoolResults(engine->device, engine->samples_passed, 0, 1, sizeof samples, &samples, sizeof samples, VK_QUERY_RESULT_WAIT_BIT));
    return samples;
}

static void destroy_engine(Engine *engine) {
    for (int which = COLOR; which <= DEPTH; which++) {
        vkDestroyImageView(engine->device, engine->views[which], NULL);
        vkDestroyImage(engine->device, engine->images[which], NULL);
        vkFreeMemory(engine->device, engine->memories[which], NULL);
    }
    vkDestroyQueryPool(engine->device, engine->samples_passed, NULL);
    vkDestroyCommandPool(engine->device, engine->pool, NULL);
    vkDestroyDevice(engine->device, NULL);
    vkDestroyInstance(engine->instance, NULL);
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    RigworkModel model;
    RigworkScene scene;
    RigworkInstance character;
    RigworkView view;
    RigworkBounds bounds;
    CHECK(rigwork_model_load(argv[1], NULL, &model));
    CHECK(rigwork_scene_create(&scene));
    CHECK(rigwork_scene_add(scene, model, NULL, 1, &character));
    CHECK(rigwork_scene_bounds(scene, &bounds));
    CHECK(rigwork_view_create(&view));
    CHECK(rigwork_view_frame(view, bounds, 1));

    Engine engine;
    create_device(&engine);
    RigworkDevice device = RIGWORK_STRUCT(RigworkDevice);
    device.get_instance_proc_addr = (void (*)(void))vkGetInstanceProcAddr;
    device.instance = engine.instance;
    device.physical_device = engine.physical;
    device.device = engine.device;
    RigworkRenderer renderer;
    CHECK(rigwork_renderer_create_embedded(&device, &renderer));

    VK(vkBeginCommandBuffer(engine.commands, &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    create_attachment(&engine, COLOR);
    create_attachment(&engine, DEPTH);
    CHECK(rigwork_renderer_record(renderer, scene, view, 1, engine.commands, next_pass, &engine));
    uint32_t samples = submit(&engine);
    printf("%u samples were drawn in the engine's pass\n", samples);
    REQUIRE(samples > 0);

    CHECK(rigwork_renderer_destroy(renderer));
    destroy_engine(&engine);
    CHECK(rigwork_view_destroy(view));
    CHECK(rigwork_scene_destroy(scene));
    CHECK(rigwork_model_destroy(model));
    REQUIRE(rigwork_live_handle_count() == 0);
}
