<?xml version="1.0"?>
<!-- The navigator on ArduCopter's own DDS topics. Positions are relative to HOME. -->
<launch>
  <arg name="mission" description="The mission file"/>
  <arg name="ap" default="/ap" description="ArduPilot's namespace"/>
  <!-- Otherwise the take-off, and all that the pilot flies, would be learned as our own motion. -->
  <arg name="engaged" default="false" description="false starts in shadow, until `engaged` says true"/>
  <!-- The autopilot's origin moves with the take-off spot, and a memory would move with it. -->
  <arg name="memory" default="none" description="A memory file, if the origin is always the same"/>

  <include file="$(dirname)/navigator.launch.xml">
    <arg name="mission" value="$(var mission)"/>
    <arg name="pose_topic" value="$(var ap)/pose/filtered"/>
    <arg name="cmd_vel_topic" value="$(var ap)/cmd_vel"/>
    <!-- ArduPilot labels its ENU pose base_link, and would turn a velocity with that label. -->
    <arg name="frame" value="map"/>
  </include>
</launch>
