<?xml version="1.0"?>
<!-- The only place where the graph is wired. Both ros2 launch and sov-seg launch read it. -->
<launch>
  <arg name="bag" default="" description="A recording to play in place of live sensors."/>
  <arg name="rate" default="1.0" description="Replay speed. 0 waits for each frame's labels."/>
  <arg name="loop" default="false" description="Replay for ever."/>
  <arg name="fps" default="0.0" description="Replay a folder of images as a sequence at this rate."/>
  <arg name="preset" default="default" description="default, paper or letham."/>
  <arg name="config" default="" description="A parameter or rig file, on top of the preset."/>
  <arg name="set" default="" description="Single parameters: stage.name=value, separated by ;"/>
  <arg name="model" default="" description="A model file in place of the preset's."/>
  <arg name="calibration" default="" description="A calibration file, or left,right, in place of CameraInfo."/>
  <arg name="out" default="" description="A folder for labels, hazards, a video and a report."/>
  <arg name="record" default="false" description="Save the sensors' topics, and what the wearer was told, as a bag."/>
  <arg name="record_sensors" default="true" description="With false, that bag is small, and serves only for review."/>
  <arg name="record_folder" default="~/sov_seg_walks" description="Where each walk's bag goes."/>
  <arg name="sound" default="false" description="Play guidance and events. Needs the sound extra."/>
  <arg name="rviz" default="false" description="Start RViz."/>
  <arg name="tf" default="false" description="Broadcast /tf. Needs tf2_ros."/>
  <arg name="composed" default="false" description="Run the stages in one process, to save memory."/>
  <arg name="network" default="false" description="Let other hosts see the graph, images included."/>
  <arg name="sensing" default="true" description="Start stereo, ground, hazards, guidance and the monitor here."/>
  <arg name="labelling" default="true" description="Start the labelling stages and the view here."/>
  <arg name="namespace" default="" description="Put every node and topic under this name."/>
  <arg name="camera" default="" description="Find the topics of realsense, oak, zed, orbbec, or under a /namespace."/>
  <arg name="left_image" default="left/image_raw" description="Topic: left eye, or the colour camera."/>
  <arg name="right_image" default="right/image_raw" description="Topic: right eye."/>
  <arg name="left_info" default="left/camera_info" description="Topic: left calibration."/>
  <arg name="right_info" default="right/camera_info" description="Topic: right calibration."/>
  <arg name="depth_image" default="depth/image_raw" description="Topic: depth camera."/>
  <arg name="depth_info" default="depth/camera_info" description="Topic: its calibration."/>
  <arg name="imu" default="imu/data" description="Topic: the IMU."/>
  <arg name="gyro" default="imu/gyro" description="Topic: the gyro of an IMU that comes in halves."/>
  <arg name="accel" default="imu/accel" description="Topic: its accelerometer."/>
  <arg name="nir_image" default="nir/image_raw" description="Topic: near-infrared camera."/>
  <arg name="i0_image" default="i0/image_raw" description="Topic: polarisation at 0 degrees."/>
  <arg name="i90_image" default="i90/image_raw" description="Topic: polarisation at 90 degrees."/>
  <arg name="gps" default="gps/fix" description="Topic: position, for scene zones."/>

  <include file="$(find-pkg-share sov_seg)/launch/private.launch.xml" unless="$(var network)"/>
  <let name="profile" value="$(find-pkg-share sov_seg)/config/fastdds.xml"/>
  <set_env name="FASTRTPS_DEFAULT_PROFILES_FILE" value="$(env FASTRTPS_DEFAULT_PROFILES_FILE $(var profile))" if="$(var network)"/>
  <set_env name="ROS_AUTOMATIC_DISCOVERY_RANGE" value="SUBNET" if="$(var network)"/>

  <!-- ros2 launch respawns whatever the exit status, so a node that refuses to start must end it. -->
  <set_env name="SOV_SEG_REFUSAL_ENDS_LAUNCH" value="1"/>

  <!-- A replay that waits for each frame is never overloaded, however slow the machine. -->
  <let name="set" value="fusion.latency_budget_s=0; $(var set)" if="$(equals $(var rate) 0)"/>

  <!-- The replay applies the calibration and the choice of topics itself, and sends the result on
       the graph's own topics. Upstream's equals never matches an empty word, hence the brackets. -->
  <let name="live_calibration" value="$(var calibration)"/>
  <group unless="$(equals [$(var bag)] [])" scoped="false">
    <let name="bag_topics" value="camera:=$(var camera) left_image:=$(var left_image) right_image:=$(var right_image) left_info:=$(var left_info) right_info:=$(var right_info) depth_image:=$(var depth_image) depth_info:=$(var depth_info) imu:=$(var imu) gyro:=$(var gyro) accel:=$(var accel) nir_image:=$(var nir_image) i0_image:=$(var i0_image) i90_image:=$(var i90_image) gps:=$(var gps)"/>
    <let name="live_calibration" value=""/>
    <let name="camera" value=""/>
    <let name="left_image" value="left/image_raw"/>
    <let name="right_image" value="right/image_raw"/>
    <let name="left_info" value="left/camera_info"/>
    <let name="right_info" value="right/camera_info"/>
    <let name="depth_image" value="depth/image_raw"/>
    <let name="depth_info" value="depth/camera_info"/>
    <let name="imu" value="imu/data"/>
    <let name="gyro" value="imu/gyro"/>
    <let name="accel" value="imu/accel"/>
    <let name="nir_image" value="nir/image_raw"/>
    <let name="i0_image" value="i0/image_raw"/>
    <let name="i90_image" value="i90/image_raw"/>
    <let name="gps" value="gps/fix"/>
  </group>
  <let name="replay_waits" value="false"/>
  <let name="replay_waits" value="$(equals $(var rate) 0)" unless="$(equals [$(var bag)] [])"/>

  <group unless="$(var composed)">
    <group if="$(var sensing)">
      <node pkg="sov_seg" exec="sov_seg_stereo" name="stereo" namespace="/$(var namespace)" output="screen" respawn="true" respawn_delay="0.2">
        <param name="preset" value="$(var preset)" type="str"/>
        <param name="config" value="$(var config)" type="str"/>
        <param name="set" value="$(var set)" type="str"/>
        <param name="calibration" value="$(var live_calibration)" type="str"/>
        <param name="camera" value="$(var camera)" type="str"/>
        <remap from="left/image_raw" to="$(var left_image)"/>
        <remap from="right/image_raw" to="$(var right_image)"/>
        <remap from="left/camera_info" to="$(var left_info)"/>
        <remap from="right/camera_info" to="$(var right_info)"/>
        <remap from="depth/image_raw" to="$(var depth_image)"/>
        <remap from="depth/camera_info" to="$(var depth_info)"/>
        <remap from="imu/data" to="$(var imu)"/>
        <remap from="imu/gyro" to="$(var gyro)"/>
        <remap from="imu/accel" to="$(var accel)"/>
      </node>
      <node pkg="sov_seg" exec="sov_seg_ground" name="ground" namespace="/$(var namespace)" output="screen" respawn="true" respawn_delay="0.2">
        <param name="preset" value="$(var preset)" type="str"/>
        <param name="config" value="$(var config)" type="str"/>
        <param name="set" value="$(var set)" type="str"/>
        <param name="calibration" value="$(var live_calibration)" type="str"/>
        <param name="camera" value="$(var camera)" type="str"/>
        <remap from="left/image_raw" to="$(var left_image)"/>
        <remap from="right/image_raw" to="$(var right_image)"/>
        <remap from="depth/image_raw" to="$(var depth_image)"/>
        <remap from="left/camera_info" to="$(var left_info)"/>
        <remap from="depth/camera_info" to="$(var depth_info)"/>
        <remap from="imu/data" to="$(var imu)"/>
        <remap from="imu/gyro" to="$(var gyro)"/>
        <remap from="imu/accel" to="$(var accel)"/>
      </node>
      <node pkg="sov_seg" exec="sov_seg_hazards" name="hazards" namespace="/$(var namespace)" output="screen" respawn="true" respawn_delay="0.2">
        <param name="preset" value="$(var preset)" type="str"/>
        <param name="config" value="$(var config)" type="str"/>
        <param name="set" value="$(var set)" type="str"/>
        <param name="model" value="$(var model)" type="str"/>
      </node>
      <node pkg="sov_seg" exec="sov_seg_guidance" name="guidance" namespace="/$(var namespace)" output="screen" respawn="true" respawn_delay="0.2">
        <param name="replay_waits" value="$(var replay_waits)"/>
        <param name="preset" value="$(var preset)" type="str"/>
        <param name="config" value="$(var config)" type="str"/>
        <param name="set" value="$(var set)" type="str"/>
        <param name="model" value="$(var model)" type="str"/>
      </node>
    </group>
    <group if="$(var labelling)">
      <node pkg="sov_seg" exec="sov_seg_fusion" name="fusion" namespace="/$(var namespace)" output="screen" respawn="true" respawn_delay="0.2">
        <param name="preset" value="$(var preset)" type="str"/>
        <param name="config" value="$(var config)" type="str"/>
        <param name="set" value="$(var set)" type="str"/>
      </node>
      <node pkg="sov_seg" exec="sov_seg_features" name="features" namespace="/$(var namespace)" output="screen" respawn="true" respawn_delay="0.2">
        <param name="preset" value="$(var preset)" type="str"/>
        <param name="config" value="$(var config)" type="str"/>
        <param name="set" value="$(var set)" type="str"/>
        <param name="model" value="$(var model)" type="str"/>
      </node>
      <node pkg="sov_seg" exec="sov_seg_classifier" name="classifier" namespace="/$(var namespace)" output="screen" respawn="true" respawn_delay="0.2">
        <param name="preset" value="$(var preset)" type="str"/>
        <param name="config" value="$(var config)" type="str"/>
        <param name="set" value="$(var set)" type="str"/>
        <param name="model" value="$(var model)" type="str"/>
      </node>
      <node pkg="sov_seg" exec="sov_seg_correction" name="correction" namespace="/$(var namespace)" output="screen" respawn="true" respawn_delay="0.2">
        <param name="preset" value="$(var preset)" type="str"/>
        <param name="config" value="$(var config)" type="str"/>
        <param name="set" value="$(var set)" type="str"/>
        <param name="model" value="$(var model)" type="str"/>
      </node>
      <node pkg="sov_seg" exec="sov_seg_smoothing" name="smoothing" namespace="/$(var namespace)" output="screen" respawn="true" respawn_delay="0.2">
        <param name="preset" value="$(var preset)" type="str"/>
        <param name="config" value="$(var config)" type="str"/>
        <param name="set" value="$(var set)" type="str"/>
        <param name="model" value="$(var model)" type="str"/>
        <remap from="nir/image_raw" to="$(var nir_image)"/>
        <remap from="i0/image_raw" to="$(var i0_image)"/>
        <remap from="i90/image_raw" to="$(var i90_image)"/>
        <remap from="gps/fix" to="$(var gps)"/>
      </node>
    </group>
  </group>
  <node pkg="sov_seg" exec="sov_seg_composed" namespace="/$(var namespace)" output="screen" respawn="true" respawn_delay="0.2" if="$(var composed)">
    <param name="replay_waits" value="$(var replay_waits)"/>
    <param name="preset" value="$(var preset)" type="str"/>
    <param name="config" value="$(var config)" type="str"/>
    <param name="set" value="$(var set)" type="str"/>
    <param name="model" value="$(var model)" type="str"/>
    <param name="calibration" value="$(var live_calibration)" type="str"/>
    <param name="camera" value="$(var camera)" type="str"/>
    <remap from="left/image_raw" to="$(var left_image)"/>
    <remap from="right/image_raw" to="$(var right_image)"/>
    <remap from="left/camera_info" to="$(var left_info)"/>
    <remap from="right/camera_info" to="$(var right_info)"/>
    <remap from="depth/image_raw" to="$(var depth_image)"/>
    <remap from="depth/camera_info" to="$(var depth_info)"/>
    <remap from="imu/data" to="$(var imu)"/>
    <remap from="imu/gyro" to="$(var gyro)"/>
    <remap from="imu/accel" to="$(var accel)"/>
    <remap from="nir/image_raw" to="$(var nir_image)"/>
    <remap from="i0/image_raw" to="$(var i0_image)"/>
    <remap from="i90/image_raw" to="$(var i90_image)"/>
    <remap from="gps/fix" to="$(var gps)"/>
  </node>

  <node pkg="sov_seg" exec="sov_seg_monitor" name="monitor" namespace="/$(var namespace)" output="screen" respawn="true" respawn_delay="0.2" if="$(var sensing)"/>
  <node pkg="sov_seg" exec="sov_seg_view" name="view" namespace="/$(var namespace)" output="screen" respawn="true" respawn_delay="0.2" if="$(var labelling)">
    <param name="preset" value="$(var preset)" type="str"/>
    <param name="config" value="$(var config)" type="str"/>
    <param name="set" value="$(var set)" type="str"/>
    <param name="model" value="$(var model)" type="str"/>
  </node>
  <node pkg="sov_seg" exec="sov_seg_replay" name="replay" namespace="/$(var namespace)" output="screen" on_exit="shutdown" unless="$(equals [$(var bag)] [])">
    <param name="preset" value="$(var preset)" type="str"/>
    <param name="config" value="$(var config)" type="str"/>
    <param name="set" value="$(var set)" type="str"/>
    <param name="calibration" value="$(var calibration)" type="str"/>
    <param name="bag" value="$(var bag)" type="str"/>
    <param name="rate" value="$(var rate)"/>
    <param name="loop" value="$(var loop)"/>
    <param name="fps" value="$(var fps)"/>
    <param name="topics" value="$(var bag_topics)" type="str"/>
  </node>
  <node pkg="sov_seg" exec="sov_seg_reporter" name="reporter" namespace="/$(var namespace)" output="screen" sigterm_timeout="300" unless="$(equals [$(var out)] [])">
    <param name="preset" value="$(var preset)" type="str"/>
    <param name="config" value="$(var config)" type="str"/>
    <param name="set" value="$(var set)" type="str"/>
    <param name="model" value="$(var model)" type="str"/>
    <param name="out" value="$(var out)" type="str"/>
    <param name="source" value="$(var bag)" type="str"/>
  </node>
  <node pkg="sov_seg" exec="sov_seg_recorder" name="recorder" namespace="/$(var namespace)" output="screen" respawn="true" respawn_delay="0.2" sigterm_timeout="30" if="$(var record)">
    <param name="preset" value="$(var preset)" type="str"/>
    <param name="model" value="$(var model)" type="str"/>
    <param name="sensors" value="$(var record_sensors)"/>
    <param name="config" value="$(var config)" type="str"/>
    <param name="set" value="$(var set)" type="str"/>
    <param name="camera" value="$(var camera)" type="str"/>
    <param name="out" value="$(var record_folder)" type="str"/>
    <remap from="left/image_raw" to="$(var left_image)"/>
    <remap from="right/image_raw" to="$(var right_image)"/>
    <remap from="left/camera_info" to="$(var left_info)"/>
    <remap from="right/camera_info" to="$(var right_info)"/>
    <remap from="depth/image_raw" to="$(var depth_image)"/>
    <remap from="depth/camera_info" to="$(var depth_info)"/>
    <remap from="imu/data" to="$(var imu)"/>
    <remap from="imu/gyro" to="$(var gyro)"/>
    <remap from="imu/accel" to="$(var accel)"/>
    <remap from="nir/image_raw" to="$(var nir_image)"/>
    <remap from="i0/image_raw" to="$(var i0_image)"/>
    <remap from="i90/image_raw" to="$(var i90_image)"/>
    <remap from="gps/fix" to="$(var gps)"/>
  </node>
  <node pkg="sov_seg" exec="sov_seg_sound" name="sound" namespace="/$(var namespace)" output="screen" respawn="true" respawn_delay="0.2" if="$(var sound)">
    <param name="preset" value="$(var preset)" type="str"/>
    <param name="config" value="$(var config)" type="str"/>
    <param name="set" value="$(var set)" type="str"/>
  </node>
  <node pkg="sov_seg" exec="sov_seg_tf" name="tf" namespace="/$(var namespace)" output="screen" respawn="true" respawn_delay="0.2" if="$(var tf)"/>
  <node pkg="rviz2" exec="rviz2" name="rviz" namespace="/$(var namespace)" args="-d $(find-pkg-share sov_seg)/config/sov_seg.rviz" if="$(var rviz)"/>
</launch>
