<?xml version="1.0"?>
<!-- The navigator on the topics of a running MAVROS, for ArduCopter or a PX4 multirotor. -->
<launch>
  <arg name="mission" description="The mission file"/>
  <arg name="mavros" default="mavros" description="MAVROS's namespace, inside the vehicle's"/>
  <arg name="pose_rate" default="" description="The rate of poses to ask the autopilot for, in Hz"/>
  <!-- Otherwise the take-off, and all that the pilot flies, would be learned as our own motion. -->
  <arg name="engaged" default="false" description="false starts in shadow, until `engaged` says true"/>
  <!-- The autopilot's origin moves with the take-off spot, and a memory would move with it. -->
  <arg name="memory" default="none" description="A memory file, if the origin is always the same"/>

  <include file="$(dirname)/navigator.launch.xml">
    <arg name="mission" value="$(var mission)"/>
    <arg name="pose_topic" value="$(var mavros)/local_position/pose"/>
    <arg name="cmd_vel_topic" value="$(var mavros)/setpoint_velocity/cmd_vel"/>
  </include>

  <!-- MAVROS requests no streams, and ArduCopter sends none unasked. -->
  <node pkg="minimax_nav" exec="mavros_poses" namespace="$(var namespace)" output="screen">
    <env name="MINIMAX_NAV_END_WITH_PARENT" value="1"/>
    <param name="pose_rate" value="$(var pose_rate)" type="str"/>
    <remap from="pose" to="$(var mavros)/local_position/pose"/>
    <remap from="set_message_interval" to="$(var mavros)/set_message_interval"/>
  </node>
</launch>
